"""The left-right consistency loss on disparities at three scales."""

from loss import MonodepthLoss
from probing import numbers, show

views = [numbers(side, 2, 3, 16, 24).abs() for side in ("left", "right")]
disparities = [
    (0.15 * numbers("disparity", 2, 2, 16 // step, 24 // step).abs()).requires_grad_()
    for step in (1, 2, 4)
]
criterion = MonodepthLoss(n=3, SSIM_w=0.85, disp_gradient_w=0.1, lr_w=1)
loss = criterion(disparities, views)
loss.backward()
show("loss", loss)
show("left view", criterion.left_est[0])
show("consistency", criterion.lr_loss)
for disparity in disparities:
    show("grad disparity", disparity.grad)
