"""A training step with fixed noise, then greedy decoding of sentences that end at various steps."""

import torch
from model import SentenceVAE
from probing import fill, numbers, show
from torch.nn import functional


def fixed_noise(size, device="cpu", **_):
    return numbers("noise", *size).to(device)


torch.randn = fixed_noise
device = "cuda" if torch.cuda.is_available() else "cpu"
model = SentenceVAE(7, 5, "gru", 6, 0.0, 0.0, 3, sos_idx=1, eos_idx=2, pad_idx=0, unk_idx=3,
                    max_sequence_length=5)  # fmt: skip
fill(model, scale=1.0).to(device)
words = torch.tensor([[1, 4, 2, 0, 0], [1, 5, 6, 4, 2], [1, 6, 5, 2, 0]]).to(device)

scores, mean, _, _ = model(words[:, :-1], torch.tensor([2, 4, 3]).to(device))
functional.nll_loss(scores.view(-1, 7), words[:, 1:].reshape(-1), ignore_index=0).backward()
show("scores", scores)
show("mean", mean)
show("grad words", model.embedding.weight.grad)

sentences, _ = model.eval().inference(z=(numbers("codes", 8, 3) * 3).to(device))
print(sentences.tolist())
