"""The hard and the weighted triplet losses on three identities."""

import torch
from loss import OriTripletLoss, TripletLoss_WRT
from probing import given, step

features, people = given("features", 6, 4), torch.arange(6) % 3
for criterion in OriTripletLoss(6), TripletLoss_WRT():
    loss, correct = criterion(features, people)
    print("correct", correct)
    step("loss", loss, features)
