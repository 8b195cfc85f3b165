"""The stereo network's four disparity maps and their masked loss."""

from models.gwcnet import GwcNet_GC
from models.loss import model_loss
from probing import DEVICE, fill, given, numbers, show, step

model = fill(GwcNet_GC(16), 0.2).to(DEVICE).train()
for module in model.modules():
    if "BatchNorm" in type(module).__name__:
        module.eval()
left, right = given("left", 1, 3, 16, 32), given("right", 1, 3, 16, 32)
truth = numbers("truth", 1, 16, 32).to(DEVICE) * 20
maps = model(left, right)
show("disparity", maps[-1])
step("loss", model_loss(maps, truth, (truth > 0) & (truth < 16)), model.classif3[2].weight)
