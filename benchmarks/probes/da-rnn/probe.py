"""Forecast from three driving series, with the model on the device as its script puts it."""

from modules import Decoder, Encoder
from probing import DEVICE, fill, numbers, step

encoder, decoder = fill(Encoder(3, 4, 5), 0.8).to(DEVICE), fill(Decoder(4, 4, 5), 0.8).to(DEVICE)
_, encoded = encoder(numbers("drivers", 2, 4, 3).to(DEVICE))
step(
    "forecast", decoder(encoded, numbers("history", 2, 4, 1).to(DEVICE)), encoder.attn_linear.weight
)
