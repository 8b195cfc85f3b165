"""The interactive attention network on a padded batch of sentences and aspects."""

from argparse import Namespace

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("transformers", "transformers.modeling_bert")
from models.ian import IAN  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
options = Namespace(embed_dim=4, hidden_dim=3, polarities_dim=3, device=torch.device(device))
model = fill(IAN(numbers("vectors", 9, 4).numpy(), options), scale=0.9).to(device)
text = torch.tensor([[3, 7, 0, 0], [6, 5, 2, 8], [1, 4, 2, 0]]).to(device)
aspects = torch.tensor([[7, 0, 0], [5, 2, 8], [4, 2, 0]]).to(device)
logits = model([text, aspects])
nn.functional.cross_entropy(logits, torch.tensor([2, 0, 1]).to(device)).backward()
show("logits", logits)
show("grad context", model.lstm_context.RNN.weight_ih_l0.grad)
show("grad aspect", model.lstm_aspect.RNN.weight_ih_l0.grad)
