"""Contrastive predictive coding on a short waveform."""

import sys

from probing import DEVICE, fill, given, step

sys.path.insert(0, "src")
from model.model import CDCK2

net, sound = fill(CDCK2(2, 2, 480), 0.1).to(DEVICE), given("sound", 2, 1, 480)
accuracy, loss, _ = net(sound, net.init_hidden(2))
step("loss", loss, net.Wk[0].bias)
print("accuracy", accuracy)
