"""A narrow four-stage HRNet segments an image, with frozen batch statistics."""

import sys
from types import SimpleNamespace

from probing import DEVICE, fill, numbers, step

sys.path.insert(0, "lib")
from models.seg_hrnet import HighResolutionNet


class Extra(dict):
    FINAL_CONV_KERNEL = 1


extra = Extra()
for stage in 1, 2, 3, 4:
    extra[f"STAGE{stage}"] = {
        "NUM_MODULES": 1,
        "NUM_BRANCHES": stage,
        "NUM_BLOCKS": [1] * stage,
        "NUM_CHANNELS": [2, 4, 6, 8][:stage],
        "BLOCK": "BASIC" if stage > 1 else "BOTTLENECK",
        "FUSE_METHOD": "SUM",
    }
config = SimpleNamespace(
    MODEL=SimpleNamespace(EXTRA=extra, ALIGN_CORNERS=True), DATASET=SimpleNamespace(NUM_CLASSES=3)
)
model = fill(HighResolutionNet(config), 0.6).to(DEVICE).eval()
step("classes", model(numbers("image", 1, 3, 64, 64).to(DEVICE)), model.conv1.weight)
