"""Contrastive and other distillation losses."""

from argparse import Namespace

import torch
from crd.criterion import CRDLoss
from distiller_zoo import PKT, ABLoss, NSTLoss, RKDLoss, VIDLoss
from probing import DEVICE, fill, given, integers, numbers, step

options = Namespace(s_dim=4, t_dim=5, feat_dim=3, n_data=8, nce_k=2, nce_t=0.5, nce_m=0.5)
crd = fill(CRDLoss(options))
crd.contrast.memory_v1.copy_(numbers("first", 8, 3))
crd.contrast.memory_v2.copy_(numbers("second", 8, 3))
student, teacher = given("student", 3, 4), given("teacher", 3, 5)
rows = torch.tensor([1, 4, 6]).to(DEVICE)
step("crd", crd.to(DEVICE)(student, teacher, rows, integers("others", 8, 3, 3)), student)
print("drawn", list(crd(student, teacher, rows).shape))
for loss in RKDLoss(), PKT():
    step(type(loss).__name__, 1000 * loss(student, teacher), student)
small, large = given("small", 2, 3, 4, 4), given("large", 2, 3, 4, 4)
for loss in ABLoss(1), NSTLoss():
    step(type(loss).__name__, sum(loss([small], [large])), small)
step("vid", fill(VIDLoss(3, 3, 3)).to(DEVICE)(small, large), small)
