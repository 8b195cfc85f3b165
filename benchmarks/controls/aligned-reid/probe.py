"""The global and the aligned local triplet loss, with smoothed labels and centres."""

import torch
from probing import fill, given, step
from util.losses import CenterLoss, CrossEntropyLabelSmooth, TripletLossAlignedReID

features, stripes = given("features", 6, 5), given("stripes", 6, 4, 3)
people = torch.tensor([0, 0, 1, 1, 2, 2])
overall, local = TripletLossAlignedReID(margin=0.3)(features, people, stripes)
step("global", overall, features)
step("local", local, stripes)
step("smoothed", CrossEntropyLabelSmooth(5, use_gpu=False)(features, people), features)
step("centres", fill(CenterLoss(3, 5, use_gpu=False))(features, people), features)
