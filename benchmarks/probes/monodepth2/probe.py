"""The trainer's view synthesis and photometric loss, from made-up disparities and poses."""

import sys
from unittest import mock

import torch
from probing import numbers, show, stub

stub("tensorboardX", "IPython", "PIL", "PIL.Image", "skimage", "skimage.transform", "torchvision",
     "torchvision.models")  # fmt: skip
import layers  # noqa: E402
from options import MonodepthOptions  # noqa: E402
from trainer import Trainer  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
sys.argv[1:] = ["--height", "8", "--width", "12", "--scales", "0"]
trainer = Trainer.__new__(Trainer)  # The constructor reads KITTI and downloads an encoder.
trainer.opt, trainer.num_scales, trainer.device = (
    MonodepthOptions().parse(),
    1,
    torch.device(device),
)
trainer.ssim = layers.SSIM().to(device)
trainer.backproject_depth = {0: layers.BackprojectDepth(2, 8, 12).to(device)}
trainer.project_3d = {0: layers.Project3D(2, 8, 12).to(device)}

camera = torch.tensor([[7.0, 0, 6, 0], [0, 7, 4, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
inputs = {("K", 0): camera.repeat(2, 1, 1), ("inv_K", 0): camera.inverse().repeat(2, 1, 1)}
inputs.update(
    {("color", frame, 0): numbers(f"frame {frame}", 2, 3, 8, 12).abs() for frame in (0, -1, 1)}
)
inputs = {key: value.to(device) for key, value in inputs.items()}
logits = numbers("disparity", 2, 1, 8, 12).to(device).requires_grad_()
outputs = {("disp", 0): logits.sigmoid()}
for frame in (-1, 1):
    turn, shift = (
        numbers(f"{name} {frame}", 2, 1, 3).to(device) * 0.03 for name in ("turn", "shift")
    )
    outputs["cam_T_cam", 0, frame] = layers.transformation_from_parameters(turn, shift, frame < 0)

trainer.generate_images_pred(inputs, outputs)
with mock.patch("torch.randn", torch.zeros):  # Ties are broken with noise.
    loss = trainer.compute_losses(inputs, outputs)["loss"]
loss.backward()
show("warped", outputs["color", 1, 0])
show("loss", loss)
show("grad disparity", logits.grad)
