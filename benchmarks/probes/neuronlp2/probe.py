"""A chain CRF's loss and decoding, and the gradient norm that the experiments watch."""

import torch
from probing import DEVICE, fill, integers, numbers, step, stub

stub("overrides")
from neuronlp2.nn import ChainCRF  # noqa: E402
from neuronlp2.nn.utils import total_grad_norm  # noqa: E402

crf = fill(ChainCRF(4, 3), 1.0).to(DEVICE)
features = numbers("features", 2, 5, 4).to(DEVICE)
mask = torch.tensor([[1.0, 1, 1, 1, 1], [1, 1, 1, 0, 0]]).to(DEVICE)
step("loss", crf.loss(features, integers("tags", 3, 2, 5), mask), crf.state_net.weight)
print(crf.decode(features).tolist())
for order in 2, "inf":
    print(f"{float(total_grad_norm(crf.parameters(), order)):.5f}")
