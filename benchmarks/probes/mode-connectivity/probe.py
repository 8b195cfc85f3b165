"""Train the middle bend of a Bezier curve between two linear classifiers, and test along it."""

import curves
import torch
import utils
from probing import fill, numbers, show
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"


class Classifier(nn.Module):
    def __init__(self, num_classes, fix_points):
        super().__init__()
        self.layer = curves.Linear(5, num_classes, fix_points)

    def forward(self, inputs, coefficients):
        return self.layer(inputs, coefficients)


class Midway(nn.Module):
    """Training draws a place on the curve at random; this fixes it."""

    def __init__(self, curve):
        super().__init__()
        self.curve = curve

    def forward(self, inputs):
        return self.curve(inputs, inputs.new_tensor([0.4]))


model = fill(curves.CurveNet(3, curves.Bezier, Classifier, 3), scale=1.0).to(device)
loader = DataLoader(TensorDataset(numbers("inputs", 6, 5), torch.arange(6) % 3), 3)
optimizer = torch.optim.SGD([p for p in model.parameters() if p.requires_grad], lr=0.5)
criterion = nn.functional.cross_entropy
trained = utils.train(loader, Midway(model), optimizer, criterion)
show("trained", torch.tensor([trained["loss"], trained["accuracy"]]))
for place in 0.0, 0.5:
    tested = utils.test(
        loader, model, criterion, curves.l2_regularizer(0.1), t=torch.tensor([place]).to(device)
    )
    print("tested {loss:.5g} {nll:.5g} {accuracy:.5g}".format(**tested))
