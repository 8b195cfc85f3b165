"""The MultiMNIST model from both modalities and from the image alone."""

import sys

from probing import DEVICE, fill, given, integers, show, step

sys.path.insert(0, "multimnist")
from model import MVAE

model = fill(MVAE(4), 0.1).to(DEVICE).eval()
images, digits = given("images", 2, 1, 50, 50), integers("digits", 10, 2, 4)
for text in digits, None:
    image, words, mean, _ = model(images, text)
    show("image", image)
    show("mean", mean)
    step("words", words, model.text_decoder.z2h.weight)
