"""The contrastive loss of a structured world model with three objects."""

import numpy as np
import torch
from probing import fill, numbers, show, stub

stub("h5py", "matplotlib", "matplotlib.pyplot")
from modules import ContrastiveSWM  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
np.random.seed(0)  # Negative examples are shuffled by NumPy.
model = fill(ContrastiveSWM(2, (3, 20, 20), 32, 4, 3, encoder="small"), scale=0.5).to(device)
before, after = (numbers(name, 4, 3, 20, 20).to(device) for name in ("before", "after"))
loss = model.contrastive_loss(before, torch.tensor([0, 7, 11, 4]).to(device), after)
loss.backward()
show("loss", loss)
show("grad edges", model.transition_model.edge_mlp[0].weight.grad)
show("grad encoder", model.obj_encoder.fc1.weight.grad)
