"""A training step of the attention model, then three steps of the beam."""

import torch
from beam_search import Beam
from model import Seq2SeqAttention
from probing import fill, numbers, show
from torch.nn import functional

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
model = Seq2SeqAttention(4, 4, 9, 8, 6, 6, 6, "dot", 2, 1, 1, nlayers=1, nlayers_trg=1)
fill(model, scale=0.9).to(device)
source = torch.tensor([[0, 5, 8, 2], [0, 6, 2, 1]]).to(device)
target = torch.tensor([[0, 4, 7, 2], [0, 3, 5, 2]]).to(device)
logits = model(source, target[:, :-1])
loss = functional.cross_entropy(logits.reshape(-1, 8), target[:, 1:].reshape(-1))
loss.backward()
show("loss", loss)
show("probabilities", model.decode(logits))
show("grad source words", model.src_embedding.weight.grad[2:])

beam = Beam(3, {"<s>": 0, "<pad>": 1, "</s>": 2})
for step in range(3):
    beam.advance(numbers(f"step {step}", 3, 8).log_softmax(1))
print("hypotheses", [[int(word) for word in beam.get_hyp(rank)] for rank in range(3)])
