"""Update the embeddings over two batches, under the item and state-change losses."""

import contextlib
import io
from argparse import Namespace

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.nn import functional

stub("gpustat")
from library_models import JODIE, calculate_state_prediction_loss  # noqa: E402

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
with contextlib.redirect_stdout(io.StringIO()):
    model = fill(JODIE(Namespace(model="jodie", embedding_dim=4), 2, 3, 3), scale=0.8).to(device)
users, items = numbers("users", 3, 4).to(device), numbers("items", 3, 4).to(device)
identities, history, loss = torch.eye(3).to(device), [], 0
for step in range(2):
    waits, features = (
        numbers(f"waits {step}", 3, 1).to(device),
        numbers(f"features {step}", 3, 2).to(device),
    )
    projected = model(users, items, waits, features, select="project")
    predicted = model.predict_item_embedding(
        torch.cat([projected, items, identities, identities], 1)
    )
    users, items = (
        model(users, items, waits, features, select=side + "_update") for side in ("user", "item")
    )
    history.append(users)
    loss = loss + functional.mse_loss(predicted, torch.cat([items, identities], 1).detach())
    interactions = list(range(3 * step, 3 * step + 3))
    loss = loss + calculate_state_prediction_loss(
        model, interactions, torch.cat(history), [0, 1, 0, 0, 1, 1], nn.CrossEntropyLoss()
    )
loss.backward()
show("loss", loss)
show("grad user cell", model.user_rnn.weight_ih.grad)
show("grad state head", model.linear_layer1.weight.grad)
