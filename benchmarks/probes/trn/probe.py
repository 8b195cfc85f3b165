"""Multi-scale temporal relations over frames, and the averaging consensus."""

import numpy as np
import torch
from ops.basic_ops import ConsensusModule
from probing import fill, numbers, show
from torch import nn
from TRNmodule import RelationModuleMultiScale

np.random.seed(0)
frames = numbers("frames", 2, 4, 3).requires_grad_()
relations = fill(RelationModuleMultiScale(3, 4, 3), scale=0.1)(frames)
average = ConsensusModule("avg")(frames).squeeze(1)
nn.functional.cross_entropy(relations + average, torch.tensor([2, 0])).backward()
show("relations", relations)
show("average", average)
show("grad", frames.grad)
