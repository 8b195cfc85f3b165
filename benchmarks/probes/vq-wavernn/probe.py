"""Quantize a sequence of codes, and generate audio from them deterministically."""

import torch
from probing import DEVICE, fill, given, show, step, stub

stub("utils.logger")
from layers.vector_quant import VectorQuant  # noqa: E402
from layers.wavernn import WaveRNN  # noqa: E402

quantizer = fill(VectorQuant(1, 5, 3, normalize=True), 1.0).to(DEVICE)
codes, distance, _, entropy = quantizer(given("codes", 2, 4, 1, 3))
print(entropy)
step("distance", distance, quantizer.embedding0)
with torch.no_grad():
    show(
        "audio",
        fill(WaveRNN(6, 5, 3, 0), 1.0)
        .to(DEVICE)
        .generate(codes.squeeze(2) * 20, deterministic=True),
    )
