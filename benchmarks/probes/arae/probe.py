"""A sentence autoencoder: reconstruct, add noise and generate."""

import sys

from probing import DEVICE, fill, integers, step

sys.path.insert(0, "lang")
from models import Seq2Seq

net = fill(Seq2Seq(3, 4, 7, 1, noise_r=1e-7, gpu=DEVICE == "cuda"), 1.0).to(DEVICE)
words = integers("words", 7, 3, 4)
step("decoded", net(words, [4, 3, 2], noise=True), net.embedding.weight)
code = net(words, [4, 3, 2], noise=False, encode_only=True)
print("generated", net.generate(code, 3, sample=False).tolist())
