"""One level of the residual flow estimate: cost volume, rescaling, and the grid that it moves."""

from models import pwc_modules as pwc
from probing import DEVICE, fill, numbers, show, step

features = fill(pwc.FeatureExtractor([3, 4]), 0.4).to(DEVICE)
first, second = (features(numbers(name, 2, 3, 12, 16).to(DEVICE))[0] for name in "ab")
cost = pwc.compute_cost_volume(first, second, {"max_disp": 1})
_, flow = fill(pwc.FlowEstimatorDense(9), 0.05).to(DEVICE)(cost)
flow = pwc.rescale_flow(flow, 0.05, 16, 12, to_local=False)
step("flow", flow, next(features.parameters()))
show("grid", pwc.get_grid(first) + flow)
