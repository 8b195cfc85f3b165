"""The multi-resolution spectral loss between generated and real audio."""

from probing import numbers, show
from utils.loss import MultiResolutionSTFTLoss

generated = numbers("generated", 2, 200).requires_grad_()
criterion = MultiResolutionSTFTLoss([32, 64], [24, 40], [8, 10])
convergence, magnitude = criterion(generated, numbers("real", 2, 200))
(convergence + magnitude).backward()
show("convergence", convergence)
show("magnitude", magnitude)
show("grad", generated.grad)
