"""A discriminator update, a generator update and a few-shot translation, with narrow networks."""

import torch
from funit_model import FUNITModel
from probing import fill, numbers, show

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
settings = {
    "gen": {
        "nf": 4,
        "nf_mlp": 6,
        "n_downs_class": 2,
        "n_downs_content": 1,
        "n_mlp_blks": 3,
        "n_res_blks": 1,
        "latent_dim": 5,
    },
    "dis": {"nf": 4, "n_res_blks": 4, "num_classes": 3},
    "gan_w": 1,
    "r_w": 0.1,
    "fm_w": 1,
}
model = fill(FUNITModel(settings)).to(device)
content = numbers("content", 2, 3, 8, 8), torch.tensor([0, 2])


def style():
    return numbers("style", 2, 3, 8, 8), torch.tensor([1, 0])


show("discriminator losses", torch.stack(model(content, style(), settings, "dis_update")))
show("grad discriminator", next(model.dis.parameters()).grad)
show("generator losses", torch.stack(model(content, style(), settings, "gen_update")))
show("grad generator", next(model.gen.mlp.parameters()).grad)
with torch.no_grad():
    code = model.compute_k_style(style()[0], 2)
    show("translated", model.translate_simple(content[0][:1], code))
