"""From a scene graph to an image, and crops of its objects."""

import torch
from probing import DEVICE, fill, integers, show, step
from sg2im.bilinear import crop_bbox_batch
from sg2im.model import Sg2ImModel

vocabulary = {"object_idx_to_name": "abcd", "pred_idx_to_name": "xy"}
sizes = {"embedding_dim": 4, "gconv_dim": 4, "gconv_hidden_dim": 6, "gconv_num_layers": 2}
net = Sg2ImModel(vocabulary, (8, 8), refinement_dims=(4, 4), mask_size=4, **sizes)
fill(net, 0.8).to(DEVICE)
objects, owners = integers("objects", 4, 3), torch.tensor([0, 0, 1]).to(DEVICE)
boxes = torch.tensor([[0.1, 0.2, 0.6, 0.9], [0.3, 0.1, 0.8, 0.5], [0, 0, 1, 0.7]]).to(DEVICE)
image = net(objects, torch.tensor([[0, 1, 1], [1, 0, 0]]).to(DEVICE), owners, boxes)[0]
show("crops", crop_bbox_batch(image, boxes, owners, 3))
step("image", image, net.obj_embeddings.weight)
