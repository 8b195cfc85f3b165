"""Audio to a mel spectrogram and back through the generator, with a reconstruction loss."""

import sys

import torch
from probing import fill, numbers, show, stub

stub("librosa", "librosa.filters", "yaml")
sys.modules["librosa.filters"].mel = lambda *_, **__: numbers("filters", 6, 257).abs().numpy()
from mel2wav.modules import Audio2Mel, Generator  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
to_mel = Audio2Mel(n_fft=512, win_length=512, n_mel_channels=6).to(device)
generator = fill(Generator(6, 2, 1), scale=1.0).to(device)

mel = to_mel(numbers("audio", 2, 1, 1280).to(device))
audio = generator(mel)
loss = (to_mel(audio) - mel).pow(2).mean()
loss.backward()
show("mel", mel)
show("audio", audio)
show("loss", loss)
show("grad", generator.model[1].weight_v.grad)
