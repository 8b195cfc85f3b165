"""A narrow DeepSpeech 2 on two utterances of unequal length, under the CTC loss."""

import torch
from model import DeepSpeech
from probing import fill, numbers, show
from torch import nn
from torch.nn import functional

model = DeepSpeech(nn.GRU, "_abc", 5, 2, {"sample_rate": 800, "window_size": 0.02})
fill(model, scale=0.2)
for layer in model.modules():
    if isinstance(layer, (nn.BatchNorm1d, nn.BatchNorm2d)):
        layer.weight.data += 1
scores, lengths = model(numbers("spectrograms", 2, 1, 9, 14), torch.tensor([14, 9]))
loss = functional.ctc_loss(
    scores.transpose(0, 1).log_softmax(2),
    torch.tensor([1, 3, 2, 2, 1]),
    lengths.long(),
    torch.tensor([3, 2]),
    reduction="sum",
)
loss.backward()
print("lengths", lengths.tolist())
show("scores", scores)
show("loss", loss)
show("grad convolution", model.conv.seq_module[0].weight.grad)
