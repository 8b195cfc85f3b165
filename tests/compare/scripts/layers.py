"""Layers for the tests to break, by replacing text. Runs on torch 1.0 too."""

import torch
import torch.nn.functional as F
from torch import nn


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, grad):
        return grad * 3 * ctx.saved_tensors[0] ** 2


class Cubed(nn.Module):
    def forward(self, x):  # Cubed
        return Cube.apply(x)


class Warp(nn.Module):
    def forward(self, x):  # Warp
        grid = torch.linspace(-0.9, 0.9, 32).view(1, 4, 4, 2).expand(2, 4, 4, 2)
        return F.grid_sample(x, grid)


class Halve(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("offsets", torch.arange(-2, 2))

    def forward(self, x):  # Halve
        return x + (self.offsets / 2).float()


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 2, 1)
        self.body = nn.Sequential(Cubed(), Warp(), Halve())
        self.up = nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True)
        self.norm = nn.BatchNorm2d(2, momentum=0.1)

    def forward(self, x):  # Net
        x = self.conv(x)
        x = self.up(self.body(x) + x)
        return self.norm(x * 2)


if __name__ == "__main__":
    Net()(torch.randn(2, 1, 4, 4)).abs().pow(3).mean().backward()
