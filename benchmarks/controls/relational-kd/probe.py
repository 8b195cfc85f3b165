"""Distance and angle distillation, and a triplet loss on hard negatives."""

import torch
from metric.loss import L2Triplet, RKdAngle, RkdDistance
from metric.pairsampler import HardNegative
from probing import given, numbers, show, step

student, teacher = given("student", 6, 4), numbers("teacher", 6, 5)
step("distance", RkdDistance()(student, teacher), student)
show("angle", RKdAngle()(student, teacher))
step("triplet", L2Triplet(sampler=HardNegative())(student, torch.arange(6) % 3), student)
