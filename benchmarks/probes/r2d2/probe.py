"""The training loss of the keypoint network on a pair of images with a known flow."""

import torch
from nets.losses import CosimLoss, MultiLoss, NghSampler2, PeakyLoss, ReliabilityLoss
from nets.patchnet import Quad_L2Net_ConfCFS
from probing import DEVICE, fill, numbers, step

model = fill(Quad_L2Net_ConfCFS(dim=8, mchan=1)).to(DEVICE)
sampler = NghSampler2(ngh=3, subq=4, pos_d=1, neg_d=2, border=4, subd_neg=4)
criterion = MultiLoss(1, ReliabilityLoss(sampler), 1, CosimLoss(4), 1, PeakyLoss(4)).to(DEVICE)
rows = torch.arange(16.0).expand(2, 16, 16)
flow = (torch.stack([rows, rows.transpose(1, 2)], 1) + numbers("flow", 2, 2, 16, 16)).to(DEVICE)
outputs = model([numbers(name, 2, 3, 16, 16).to(DEVICE) for name in "ab"])
loss, details = criterion(aflow=flow, **outputs)
for name, value in details.items():
    print(name, value)
step("loss", loss, model.sal.weight)
