"""Load a checkpoint, learn a correlation filter, update it and find a shifted patch."""

import sys

import torch
from probing import fill, numbers, show, stub

sys.path.insert(0, "track")
stub("cv2", "eval_otb")
from DCFNet import TrackerConfig  # noqa: E402
from net import DCFNet  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
config = TrackerConfig()
trained = fill(DCFNet(config)).state_dict()
torch.save(
    {"state_dict": {f"module.{key}": value for key, value in trained.items()}}, "made-up.pth"
)
net = DCFNet(config)
net.load_param("made-up.pth")
net.to(device).eval()
scene = numbers("scene", 1, 3, 135, 135).to(device)
net.update(scene[..., :125, :125])
net.update(scene[..., 1:126, :125], lr=0.1)
response = net(scene[..., 4:129, 7:132])
show("response", response)
print("peak", divmod(response.view(-1).argmax().item(), response.size(-1)))
