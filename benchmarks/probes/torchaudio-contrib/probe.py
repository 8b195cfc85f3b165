"""A mel spectrogram in decibels with its gradient, and a time stretch."""

import numpy as np
import torch
from probing import given, show, step
from torchaudio_contrib import STFT, AmplitudeToDb, Melspectrogram, complex_norm, phase_vocoder

audio = given("audio", 2, 1, 256)
mel = Melspectrogram(num_mels=6, sample_rate=8000, fft_length=32, hop_length=16)
step("decibels", AmplitudeToDb()(mel(audio)), audio)
spectrum = STFT(32, 16)(audio)
show("spectrum", spectrum)
show(
    "stretched",
    complex_norm(phase_vocoder(spectrum, 1.3, torch.linspace(0, 16 * np.pi, 17)[:, None])),
)
