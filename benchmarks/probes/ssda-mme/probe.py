"""The minimax entropy loss, whose gradient is reversed between classifier and features."""

from probing import fill, numbers, show, stub

stub("torchvision")
from model.basenet import Predictor  # noqa: E402
from utils.loss import adentropy, calc_coeff, entropy  # noqa: E402

for criterion in adentropy, entropy:
    classifier = fill(Predictor(num_class=4, inc=5, temp=0.2))
    features = numbers("features", 3, 5).requires_grad_()
    loss = criterion(classifier, features, calc_coeff(2000), eta=0.7)
    loss.backward()
    show(criterion.__name__, loss)
    show("grad features", features.grad)
    show("grad classifier", classifier.fc.weight.grad)
