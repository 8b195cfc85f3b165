"""A training step with twin branches, which makes the result independent of the random mixing."""

import torch
from models.shake_resnet import ShakeBlock
from probing import fill, numbers, show

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
block = fill(ShakeBlock(4, 6, stride=2), scale=0.8)
block.branch2.load_state_dict(block.branch1.state_dict())
images = numbers("images", 3, 4, 6, 6).to(device).requires_grad_()
result = block.to(device)(images)
(result * numbers("upstream", *result.shape).to(device)).sum().backward()
show("result", result)
show("grad images", images.grad)
show("grad both branches", block.branch1[1].weight.grad + block.branch2[1].weight.grad)
print("shaken", not torch.allclose(block.branch1[1].weight.grad, block.branch2[1].weight.grad))
