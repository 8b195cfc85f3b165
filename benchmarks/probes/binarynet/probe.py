"""main_binary.py's own training and validation loops on a small binarised network."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.utils", "torchvision.datasets", "torchvision.transforms", "pandas",
     "bokeh", "bokeh.io", "bokeh.plotting", "bokeh.layouts")  # fmt: skip
import main_binary  # noqa: E402
from models.binarized_modules import BinarizeConv2d, BinarizeLinear, HingeLoss  # noqa: E402


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.convolution, self.hidden, self.head = (
            BinarizeConv2d(3, 3, 3),
            BinarizeLinear(27, 8),
            nn.Linear(8, 6),
        )

    def forward(self, images):
        features = nn.functional.hardtanh(self.convolution(images)).view(-1, 27)
        return self.head(self.hidden(features))


cuda = torch.cuda.is_available()
main_binary.args = main_binary.parser.parse_args([] if cuda else ["--type", "torch.FloatTensor"])
main_binary.args.gpus = [0] if cuda else None  # As main() derives it from the type.
model = fill(Network()).to("cuda" if cuda else "cpu")
batches = [(numbers(name, 4, 3, 5, 5), torch.tensor([0, 5, 2, 3])) for name in ("first", "second")]
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
criterion = nn.CrossEntropyLoss()
print(
    "train {:.5g} {:.5g} {:.5g}".format(*main_binary.train(batches, model, criterion, 0, optimizer))
)
print("validate {:.5g} {:.5g} {:.5g}".format(*main_binary.validate(batches, model, criterion, 0)))
show("real weights", model.hidden.weight.org)
show("hinge", HingeLoss()(numbers("scores", 4, 6) * 2, numbers("signs", 4, 6).sign()))
