"""Attend over regions, classify, and score the answers."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, given, integers, numbers, show, step, stub

stub("PIL")
from base_model import build_baseline0_newatt  # noqa: E402
from train import compute_score_with_logits, instance_bce_with_logits  # noqa: E402

data = Namespace(dictionary=Namespace(ntoken=7), v_dim=5, num_ans_candidates=3)
net = fill(build_baseline0_newatt(data, 4), 0.7).to(DEVICE)
for layer in net.modules():
    if isinstance(layer, torch.nn.Dropout):
        layer.p = 1e-9
regions, answers = given("regions", 2, 3, 5), numbers("answers", 2, 3).abs().to(DEVICE)
logits = net(regions, None, integers("question", 7, 2, 4), None)
step("loss", instance_bce_with_logits(logits, answers), regions)
show("score", compute_score_with_logits(logits, answers))
