"""One pooling level on two padded graphs, with the link prediction loss."""

import numpy as np
import torch
from encoders import SoftPoolingGcnEncoder
from probing import fill, numbers, show

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
sizes = np.array([8, 6])
edges = (numbers("edges", 2, 8, 8) > 0.3).float()
edges = ((edges + edges.transpose(1, 2)) > 0).float()
edges[1, 6:] = 0
edges[1, :, 6:] = 0
edges, nodes = edges.to(device), numbers("nodes", 2, 8, 3).to(device)

model = SoftPoolingGcnEncoder(8, 3, 5, 4, 2, 3, 5, assign_ratio=0.4, pred_hidden_dims=[6])
fill(model, scale=1.0).to(device)
scores = model(nodes, edges, sizes, assign_x=nodes)
loss = model.loss(scores, torch.tensor([1, 0]).to(device), edges, sizes)
loss.backward()
show("scores", scores)
show("loss", loss)
show("link loss", model.link_loss)
show("grad embedding", model.conv_first.weight.grad)
show("grad assignment", model.assign_pred_modules[0].weight.grad)
