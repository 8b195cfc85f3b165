"""Classify two point clouds along given k-d tree splits."""

from kdnet import KDNet_Batch
from probing import DEVICE, fill, integers, numbers, step

model = fill(KDNet_Batch(k=4), 0.2).to(DEVICE).eval()
for name, parameter in model.named_parameters():
    if name.startswith("bn") and name.endswith("weight"):
        parameter.data.add_(0.6)
splits = [integers(f"level {level}", 3, 2, 2**level).cpu() for level in range(1, 12)]
step("classes", model(numbers("points", 2, 3, 2048).to(DEVICE), splits), model.fc.weight)
