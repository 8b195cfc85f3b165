"""Load batches with the repository's DataLoader and train its synchronised batch norm on them."""

import torch
from lib.nn import SynchronizedBatchNorm2d
from lib.utils import as_numpy
from lib.utils.data import DataLoader
from probing import fill, numbers, show

samples = [{"image": numbers(str(index), 3, 4, 4), "label": index} for index in range(4)]
norm = fill(SynchronizedBatchNorm2d(3))
for batch in DataLoader(samples, batch_size=2):
    output = norm(batch["image"])
    output.pow(3).sum().backward()
    show("output", output)
    print(as_numpy(batch)["label"].tolist(), torch.is_tensor(batch["label"]))
show("grad", norm.weight.grad)
