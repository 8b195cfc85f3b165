"""Mask a spectrogram and turn it back into sound with the repository's inverse STFT."""

import torch
from probing import numbers, show, stub

stub("soundfile", "librosa")
from DCUNet.utils import istft, realimag  # noqa: E402

mask = numbers("mask", 2, 9, 7).requires_grad_()
spectrogram = realimag(torch.sigmoid(mask), 3 * numbers("phase", 2, 9, 7))
sound = istft(spectrogram, hop_length=4, win_length=16, length=20)
(sound * numbers("upstream", 2, 20)).sum().backward()
show("sound", sound)
show("grad", mask.grad)
