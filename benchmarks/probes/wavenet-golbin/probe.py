"""Three of the model's own training steps on a quantized waveform."""

import torch
from probing import fill, integers
from torch import nn
from wavenet.model import WaveNet

model = WaveNet(2, 1, 5, 4, lr=0.05)
for net in (model.net, *model.net.res_stack.res_blocks):
    fill(net, 1.5)
samples = integers("samples", 5, 1, 10)
for _ in range(3):
    print(
        model.train(
            nn.functional.embedding(samples, torch.eye(5)),
            samples.narrow(1, model.receptive_fields, 10 - model.receptive_fields),
        )
    )
