"""Mine hard triplets and take their loss."""

import torch
from probing import DEVICE, given, step
from tri_loss.model.loss import global_loss
from tri_loss.model.Model import Model
from tri_loss.model.TripletLoss import TripletLoss
from tri_loss.utils.utils import to_scalar

features, people = given("features", 6, 4), torch.tensor([0, 0, 1, 1, 2, 2]).to(DEVICE)
for margin in 0.3, None:
    loss, near, far = global_loss(TripletLoss(margin), features, people)[:3]
    step("loss", loss, features)
    print("mined", *[int(index) for index in torch.cat([near, far])])
print(f"scalar {to_scalar(loss):.4f}", Model.__name__)
