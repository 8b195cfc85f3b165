"""Contrast two views against the memory bank, with the NCE and the softmax criterion."""

import torch
from NCE.NCEAverage import NCEAverage
from NCE.NCECriterion import NCECriterion, NCESoftmaxLoss
from probing import DEVICE, fill, integers, numbers, show, step
from torch.nn.functional import normalize

encoder = fill(torch.nn.Linear(5, 4)).to(DEVICE)
index = torch.tensor([1, 7, 4]).to(DEVICE)
drawn = torch.cat([index[:, None], integers("negatives", 10, 3, 5)], 1)
for softmax in False, True:
    bank = NCEAverage(4, 10, 5, T=0.5, use_softmax=softmax)
    bank.memory_l.copy_(numbers("light bank", 10, 4))
    bank.memory_ab.copy_(numbers("colour bank", 10, 4))
    bank.to(DEVICE)
    views = [normalize(encoder(numbers(view, 3, 5).to(DEVICE))) for view in ("light", "colour")]
    light, colour = bank(*views, index, drawn)
    criterion = NCESoftmaxLoss() if softmax else NCECriterion(10)
    step("loss", criterion(light) + criterion(colour), encoder.weight)
    show("bank", bank.memory_l)
    print(list(bank.multinomial.draw(6).shape))
