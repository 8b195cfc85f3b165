"""The stateful two-layer biLM on two padded batches in a row."""

import torch
from probing import DEVICE, fill, given, step, stub

stub("h5py", "overrides")
from elmoformanylangs.modules.elmo import ElmobiLm  # noqa: E402

sizes = {"projection_dim": 3, "dim": 5, "n_layers": 2, "cell_clip": 3, "proj_clip": 3}
model = fill(ElmobiLm({"encoder": sizes, "dropout": 0}, DEVICE == "cuda"), 0.8).to(DEVICE)
mask = torch.tensor([[1, 1, 0, 0], [1, 1, 1, 1], [1, 1, 1, 0]]).to(DEVICE)
for name in "first", "second":
    words = given(name, 3, 4, 3)
    step(name, model(words, mask), words)
