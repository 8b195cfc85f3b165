"""A training pass of the captioning transformer, then a beam search."""

import torch
from probing import fill, numbers, show, stub

stub("requests")
from models import transformer  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
sizes = {"d_model": 8, "d_k": 4, "d_v": 4, "h": 2, "d_ff": 8, "dropout": 0.0}
encoder = transformer.MemoryAugmentedEncoder(
    3,
    0,
    d_in=6,
    attention_module=transformer.ScaledDotProductAttentionMemory,
    attention_module_kwargs={"m": 2},
    **sizes,
)
decoder = transformer.MeshedDecoder(9, 6, 1, 1, **sizes)
model = fill(transformer.Transformer(2, encoder, decoder), scale=0.9).to(device)
regions = numbers("regions", 2, 4, 6).to(device)

scores = model(regions, torch.tensor([[2, 5, 6, 3], [2, 7, 3, 1]]).to(device))
scores[:, :, 4].sum().backward()
show("scores", scores)
show("grad", encoder.fc.weight.grad)
with torch.no_grad():
    words, likelihoods = model.eval().beam_search(regions, 5, 3, 3, out_size=2)
print(words.tolist())
show("likelihoods", likelihoods)
