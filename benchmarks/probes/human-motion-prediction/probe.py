"""Draw a batch of poses and train the residual sequence-to-sequence model on it."""

import sys

import numpy as np
import torch
from probing import DEVICE, fill, numbers, show, stub

sys.path.insert(0, "src")
stub("six", "six.moves")
sys.modules["six.moves"].xrange = range
from seq2seq_model import Seq2SeqModel  # noqa: E402

np.random.seed(0)
model = Seq2SeqModel("tied", 4, 3, 6, 1, 5, 2, 0.1, 0.95, "sampling_based", 1)
optimizer = torch.optim.SGD(fill(model).to(DEVICE).parameters(), lr=0.5)
takes = {(subject, "walking"): numbers(f"take {subject}", 40, 55).numpy() for subject in (1, 6)}
for _ in range(3):
    past, start, future = (
        torch.from_numpy(part).float().to(DEVICE) for part in model.get_batch(takes, False)
    )
    optimizer.zero_grad()
    loss = ((model(past, start) - future) ** 2).mean()
    loss.backward()
    optimizer.step()
    print(f"{loss.item():.5f}")
show("cell", model.cell.weight_hh)
