"""A regression step on unaligned text, audio and video, with every cross-modal encoder."""

from argparse import Namespace

from probing import fill, numbers, show
from src.models import MULTModel
from torch.nn import functional

dropouts = (
    "attn_dropout attn_dropout_a attn_dropout_v relu_dropout res_dropout out_dropout embed_dropout"
)
settings = Namespace(
    orig_d_l=5,
    orig_d_a=3,
    orig_d_v=4,
    lonly=True,
    aonly=True,
    vonly=True,
    num_heads=5,
    layers=1,
    attn_mask=True,
    output_dim=1,
    **dict.fromkeys(dropouts.split(), 0.0),
)
model = fill(MULTModel(settings))
mood, hidden = model(numbers("text", 2, 4, 5), numbers("audio", 2, 6, 3), numbers("video", 2, 5, 4))
functional.l1_loss(mood, numbers("mood", 2, 1)).backward()
show("mood", mood)
show("hidden", hidden)
show("grad text", model.proj_l.weight.grad)
show("grad self-attention", model.trans_a_mem.layers[0].self_attn.in_proj_weight.grad)
