"""Score two clips with a 3D ResNet whose shortcuts are padded with zeros."""

from models.resnet import resnet10
from probing import DEVICE, fill, numbers, step

model = fill(
    resnet10(sample_size=32, sample_duration=16, shortcut_type="A", num_classes=5), 0.1
).to(DEVICE)
step("scores", model.eval()(numbers("clips", 2, 3, 16, 32, 32).to(DEVICE)), model.fc.weight)
