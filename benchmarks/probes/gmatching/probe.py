"""Match candidate pairs against a one-shot reference, through their neighbours in the graph."""

import torch
from matcher import EmbedMatcher
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
matcher = fill(EmbedMatcher(3, 9, use_pretrain=False, process_steps=2), scale=0.7).to(device).eval()


def neighbours(name, pairs):
    left, right = (numbers(name, 2, pairs, 4, 2).abs() * 9).long().to(device)
    degrees = torch.ones(pairs).to(device) * 4
    return left, degrees, right, degrees


scores = matcher(None, None, neighbours("query", 4), neighbours("support", 1))
(scores[2:] - scores[:2]).sum().backward()
show("scores", scores)
show("grad neighbours", matcher.gcn_w.weight.grad)
show("grad process", matcher.query_encoder.process.weight_hh.grad)
