"""Estimate the flow between two frames and warp both to a moment in between."""

import torch
from probing import DEVICE, fill, given, show, step, stub

stub("torchvision", "torchvision.transforms")
import model  # noqa: E402

first, last = given("first", 1, 3, 32, 32), given("last", 1, 3, 32, 32)
flows = fill(model.UNet(6, 4), 0.03).to(DEVICE)(torch.cat([first, last], 1)) * 20
ahead, back = flows[:, :2], flows[:, 2:]
warp = model.backWarp(32, 32, DEVICE)
show("flows", flows)
step("from first", warp(first, 0.25 * (back - ahead).detach()), first)
step("from last", warp(last, 0.25 * (ahead - back).detach()), last)
