"""Demucs enhances noisy speech under the multi-resolution STFT loss."""

from denoiser.demucs import Demucs
from denoiser.stft_loss import MultiResolutionSTFTLoss
from probing import DEVICE, fill, numbers, show, step

model = fill(Demucs(hidden=4, depth=2, resample=2), 0.5).to(DEVICE)
clean = numbers("clean", 2, 1, 200).to(DEVICE)
estimate = model(clean + numbers("noise", 2, 1, 200).to(DEVICE) / 3)
criterion = MultiResolutionSTFTLoss([32, 64], [8, 12], [24, 40]).to(DEVICE)
convergence, magnitude = criterion(estimate.squeeze(1), clean.squeeze(1))
show("estimate", estimate)
show("magnitude", magnitude)
step("convergence", convergence, model.encoder[0][0].weight)
