"""Collate two highway scenes, predict their trajectories, and take both losses."""

import numpy as np
import scipy.io
from model import highwayNet
from probing import DEVICE, fill, numbers, show, step
from utils import maskedMSE, maskedNLL, ngsimDataset

scipy.io.loadmat = lambda _: {"traj": None, "tracks": None}


def scene(name):
    near = [numbers(f"{name}{cell}", 3 * (cell % 7 == 0), 2).numpy() for cell in range(39)]
    return (
        numbers(name, 3, 2).numpy(),
        numbers(name * 2, 3, 2).numpy(),
        near,
        np.eye(3)[1],
        np.eye(2)[0],
    )


batch = ngsimDataset("", 4, 8, enc_size=4).collate_fn([scene("a"), scene("b")])
*inputs, future, mask = (part.to(DEVICE) for part in batch)
sizes = dict.fromkeys(
    [
        "encoder_size",
        "decoder_size",
        "in_length",
        "out_length",
        "soc_conv_depth",
        "conv_3x1_depth",
        "dyn_embedding_size",
        "input_embedding_size",
    ],
    4,
)
sizes.update(
    use_cuda=DEVICE == "cuda",
    use_maneuvers=True,
    train_flag=True,
    grid_size=(13, 3),
    num_lat_classes=3,
    num_lon_classes=2,
)
model = fill(highwayNet(sizes), 0.6).to(DEVICE)
predicted, lateral, _ = model(*inputs)
show("lateral", lateral)
show("squared error", maskedMSE(predicted, future, mask))
step("likelihood", maskedNLL(predicted, future, mask), model.soc_conv.weight)
