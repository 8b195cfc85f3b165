"""Make synthetic training pairs with both kinds of warp, and differentiate the grid loss."""

import torch
from probing import numbers, show, stub

stub("skimage", "pandas")
from geotnf.transformation import SynthPairTnf  # noqa: E402
from model.loss import TransformedGridLoss  # noqa: E402

use_cuda = torch.cuda.is_available()
for kind, shape in ("affine", (2, 2, 3)), ("tps", (2, 18)):
    pair = SynthPairTnf(use_cuda, kind, output_size=(5, 6))
    batch = pair({"image": numbers("images", 2, 3, 8, 8), "theta": numbers("truth", *shape)})
    show("source", batch["source_image"])
    show("target", batch["target_image"])
    theta = numbers("guess", *shape).requires_grad_()
    loss = TransformedGridLoss(kind, use_cuda, grid_size=4)(
        theta.to(batch["theta_GT"]), batch["theta_GT"]
    )
    loss.backward()
    show("grad", theta.grad)
