"""Criss-cross attention, applied twice as the segmentation head does."""

import torch
from cc_attention import CrissCrossAttention
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
attention = fill(CrissCrossAttention(16), scale=0.6).to(device)
features = numbers("features", 2, 16, 4, 5).to(device).requires_grad_()
attended = attention(attention(features))
(attended * numbers("upstream", 2, 16, 4, 5).to(device)).sum().backward()
show("attended", attended)
show("grad features", features.grad)
show("grad query", attention.query_conv.weight.grad)
