"""Two clipped steps on a quantized waveform, then generation with the likeliest sample."""

import torch
from model import Generator, Predictor, SampleRNN
from nn import sequence_nll_loss_bits
from optim import gradient_clipping
from probing import fill, integers, show

model = fill(SampleRNN([2, 2], 1, 5, True, 8, True), 0.9)
predictor, audio = Predictor(model), integers("audio", 8, 2, 12)
optimizer = gradient_clipping(torch.optim.SGD(predictor.parameters(), 0.1))


def closure():
    for weight in predictor.parameters():
        weight.grad = None
    loss = sequence_nll_loss_bits(predictor(audio[:, :-1], True), audio[:, 4:].contiguous())
    loss.backward()
    return loss


show("first", optimizer.step(closure))
show("second", optimizer.step(closure))
torch.Tensor.multinomial = lambda chances, count: chances.topk(count)[1]
print(Generator(model)(2, 6).tolist())
