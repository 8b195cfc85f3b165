"""Pose a made-up body model of six vertices."""

import json
import sys
import tempfile

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("h5py", "cv2")
sys.path.insert(0, "src")
from SMPL import SMPL  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
shapes = {
    "v_template": (6, 3),
    "shapedirs": (6, 3, 10),
    "J_regressor": (6, 24),
    "posedirs": (6, 3, 207),
    "cocoplus_regressor": (6, 19),
    "weights": (6, 24),
}
body = {name: (0.3 * numbers(name, *shape)).tolist() for name, shape in shapes.items()}
body["kintree_table"] = [[joint // 2 for joint in range(24)]]
with tempfile.NamedTemporaryFile("w") as file:
    json.dump(body, file)
    file.flush()
    smpl = SMPL(file.name).to(device)
head = fill(nn.Linear(3, 82)).to(device)
theta = head(numbers("features", 2, 3).to(device))
vertices, joints, _ = smpl(theta[:, 72:].contiguous(), theta[:, :72].contiguous(), get_skin=True)
(joints * numbers("upstream", 2, 19, 3).to(device)).sum().backward()
show("vertices", vertices)
show("joints", joints)
show("grad", head.weight.grad)
