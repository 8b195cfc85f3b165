"""The mixture-of-logistics loss of a small PixelCNN++, and its gradient."""

import torch
from model import PixelCNN
from probing import fill, numbers, show
from utils import discretized_mix_logistic_loss

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(PixelCNN(nr_resnet=1, nr_filters=4, nr_logistic_mix=2)).eval().to(device)
images = numbers("images", 2, 3, 8, 8).to(device)
loss = discretized_mix_logistic_loss(images, model(images))
loss.backward()
show("loss", loss)
show("grad", model.u_init.conv.weight_v.grad)
