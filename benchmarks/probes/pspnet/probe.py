"""PSPNet on a tiny backbone, with the pixel-wise loss on its main and auxiliary outputs."""

import importlib
import os
import sys

from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "PIL", "skimage", "skimage.filters")
sys.path.insert(0, os.path.dirname(os.getcwd()))  # The models import the checkout as a package.
package = os.path.basename(os.getcwd())
psp_net = importlib.import_module(package + ".models.psp_net")
misc = importlib.import_module(package + ".utils.misc")
backbone = psp_net.models.resnet101.return_value
backbone.conv1, backbone.bn1, backbone.relu = nn.Conv2d(3, 4, 3, 2), nn.BatchNorm2d(4), nn.ReLU()
backbone.maxpool, backbone.layer1, backbone.layer2 = nn.MaxPool2d(2), nn.ReLU(), nn.ReLU()
backbone.layer3, backbone.layer4 = nn.Conv2d(4, 1024, 1), nn.Conv2d(1024, 2048, 1, groups=1024)
net = psp_net.PSPNet(3, pretrained=False)
net.final = nn.Conv2d(4096, 3, 1)
net = fill(net)
labels = (numbers("labels", 4, 26, 26).abs() * 3).long()
scores, auxiliary = net(numbers("images", 4, 3, 26, 26))
criterion = misc.CrossEntropyLoss2d()
(criterion(scores, labels) + 0.4 * criterion(auxiliary, labels)).backward()
show("scores", scores)
show("auxiliary", auxiliary)
show("grad head", net.final.weight.grad)
