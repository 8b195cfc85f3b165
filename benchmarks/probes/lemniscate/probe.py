"""A step on the memory bank, then the repository's nearest-neighbour evaluations."""

import contextlib
import io
import runpy

import torch
from probing import fill, numbers, show, stub
from torch.utils.data import DataLoader, TensorDataset

stub("datasets", "torchvision", "torchvision.transforms")
from lib.LinearAverage import LinearAverage  # noqa: E402
from lib.normalize import Normalize  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
evaluation = runpy.run_path("test.py")
net = fill(torch.nn.Sequential(torch.nn.Linear(6, 4), Normalize(2)), scale=1.0).to(device)
bank = LinearAverage(4, 12, T=0.5)
images, indices = numbers("images", 12, 6), torch.arange(12)
bank.to(device)
with torch.no_grad():
    bank.memory.copy_(net((images + numbers("drift", 12, 6)).to(device)))
scores = bank(net(images.to(device)), indices.to(device))
torch.nn.functional.cross_entropy(scores, indices.to(device)).backward()
show("grad", net[0].weight.grad)
show("memory", bank.memory)

# The scripts leave it to DataParallel to place the images.
dataset = TensorDataset(images.to(device), indices % 6, indices)
dataset.train_labels = (indices % 6).tolist()
loader = DataLoader(dataset, 5)
with contextlib.redirect_stdout(io.StringIO()):  # It prints timings.
    nearest = evaluation["NN"](0, net, bank, loader, loader)
    voted = evaluation["kNN"](0, net, bank, loader, loader, 5, 0.1)
print(f"nearest {nearest:.4f} voted {voted:.4f}")
