"""The generator under the repository's weighted likelihood loss."""

import torch
from generator import Generator
from loss import NLLLoss
from probing import fill, numbers, show

generator = fill(Generator(7, 4, 5, False), scale=0.9)
sentences = torch.tensor([[0, 3, 6, 1, 2], [0, 5, 5, 4, 1]])
chances = generator(sentences[:, :-1])
loss = NLLLoss(1 + 0.5 * numbers("weights", 7))(chances, sentences[:, 1:].reshape(-1))
loss.backward()
show("log probabilities", chances)
show("loss", loss)
show("grad words", generator.emb.weight.grad)
