"""The constrained autoencoder's masked loss on sparse ratings."""

from probing import DEVICE, fill, integers, step
from reco_encoder.model.model import AutoEncoder, MSEloss

model = fill(AutoEncoder([6, 4, 3])).to(DEVICE)
ratings = integers("ratings", 3, 4, 6).float()
error, count = MSEloss(model(ratings), ratings)
step("loss", error / count, model.encode_w[0])
