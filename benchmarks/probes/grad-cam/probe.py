"""A class activation map and guided backpropagation on a small network laid out like VGG."""

import runpy
import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "cv2")
sys.modules["cv2"].resize = lambda image, size: image
script = runpy.run_path("grad-cam.py")


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Conv2d(4, 5, 3), nn.ReLU())
        self.classifier = nn.Linear(80, 3)

    def forward(self, images):
        return self.classifier(self.features(images).view(1, -1))


cuda = torch.cuda.is_available()
photo = numbers("photo", 8, 8, 3).abs().numpy()
heat = script["GradCam"](fill(Network()), ["3"], cuda)(script["preprocess_image"](photo))
show("activation map", torch.from_numpy(heat))
guided = script["GuidedBackpropReLUModel"](fill(Network()), cuda)
show("guided gradient", torch.from_numpy(guided(script["preprocess_image"](photo), 1)))
