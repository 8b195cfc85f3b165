"""The convolutional STFT from which the vocoder's spectrograms are made."""

from probing import numbers, show, stub

stub("librosa", "librosa.util", "librosa.filters")
from utils.stft import STFT  # noqa: E402

audio = numbers("audio", 2, 64).requires_grad_()
magnitude, _ = STFT(16, 4, 16, window=None).transform(audio)
(magnitude * numbers("upstream", *magnitude.shape)).sum().backward()
show("magnitude", magnitude)
show("grad", audio.grad)
