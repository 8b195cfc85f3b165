"""Multi-scale segmentation scores for one small image."""

from deeplab_resnet import Res_Deeplab
from probing import fill, numbers, show, step
from torch import nn

model = fill(Res_Deeplab(3), 0.05).eval()
for layer in model.modules():
    if isinstance(layer, nn.BatchNorm2d):
        layer.weight.data += 0.5
outputs = model(numbers("image", 1, 3, 33, 33))
show("half size", outputs[2])
step("fused", outputs[3], model.Scale.layer5.conv2d_list[0].bias)
