"""A hundred steps of the script's own training loop, with two of the eighteen residual layers."""

import torch
from probing import fill, numbers, show, stub

stub("h5py")
import main_vdsr  # noqa: E402

cuda = torch.cuda.is_available()
main_vdsr.opt = main_vdsr.parser.parse_args(["--lr", "0.001"] + ["--cuda"] * cuda)
model = main_vdsr.Net()
model.residual_layer = model.residual_layer[:2]
fill(model, scale=0.08).to("cuda" if cuda else "cpu")
batches = [
    (numbers(f"low {step}", 1, 1, 4, 4), numbers(f"high {step}", 1, 1, 4, 4)) for step in range(100)
]
optimizer = torch.optim.SGD(model.parameters(), lr=0.001, momentum=0.9, weight_decay=1e-4)
main_vdsr.train(batches, optimizer, model, torch.nn.MSELoss(reduction="sum"), 1)
show("last layer", model.output.weight)
