"""One unrolled architecture step, then top-1 and top-5 accuracy."""

import torch
from probing import fill, integers, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.datasets", "torchvision.transforms")
import utils  # noqa: E402
from architect import Architect  # noqa: E402
from models.search_cnn import SearchCNNController  # noqa: E402

model = fill(SearchCNNController(3, 4, 8, 3, nn.CrossEntropyLoss(), n_nodes=2, device_ids=[0]))
optimizer = torch.optim.SGD(model.weights(), 0.02, momentum=0.9)
train, valid = ((numbers(name, 6, 3, 8, 8), integers(name, 8, 6)) for name in ("train", "valid"))
Architect(model, 0.9, 3e-4).unrolled_backward(*train, *valid, 0.0, optimizer)
show("alpha grad", model.alpha_reduce[1].grad)
logits = model(valid[0])
show("logits", logits)
print([value.item() for value in utils.accuracy(logits, valid[1], topk=(1, 5))])
