"""Disparity at three scales from a stereo pair, without the compiled refinement stage."""

from types import SimpleNamespace

from models.anynet import AnyNet
from probing import DEVICE, fill, numbers, show, step

args = SimpleNamespace(init_channels=1, maxdisplist=[3, 2, 2], spn_init_channels=8, nblocks=1)
vars(args).update(layers_3d=1, channels_3d=2, growth_rate=[2, 1, 1], with_spn=False)
model = fill(AnyNet(args), 0.8).to(DEVICE)
left = numbers("left", 2, 3, 48, 80).to(DEVICE)
coarse, middle, fine = model(left, left.flip(3))
show("coarse", coarse)
show("middle", middle - coarse)
step("fine", fine - middle, model.volume_postprocess[2][-1][-1].weight)
