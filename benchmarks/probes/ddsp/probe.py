"""Learnable reverberation of synthesised audio, by convolution in the frequency domain."""

import torch
from components.reverb import TrainableFIRReverb
from probing import DEVICE, fill, numbers, step

synth = fill(torch.nn.Linear(3, 32), 1.0).to(DEVICE)
reverb = fill(TrainableFIRReverb(reverb_length=16, device=DEVICE), 1.0)
for label, leaf in ("to response", reverb.fir), ("to synthesiser", synth.weight):
    step(label, reverb({"audio_synth": synth(numbers("controls", 2, 3).to(DEVICE))}), leaf)
