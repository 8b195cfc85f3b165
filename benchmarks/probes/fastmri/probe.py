"""Undersample k-space and reconstruct it by zero filling, as the U-Net's data transform does."""

from common.subsample import RandomMaskFunc
from data import transforms
from probing import numbers, show

image = numbers("image", 2, 9, 12, 2).requires_grad_()
masked, mask = transforms.apply_mask(transforms.fft2(image), RandomMaskFunc([0.25], [2]), seed=3)
cropped = transforms.complex_center_crop(transforms.ifft2(masked), (6, 6))
combined = transforms.root_sum_of_squares(transforms.complex_abs(cropped))
combined.sum().backward()
show("mask", mask)
show("combined", combined)
show("grad", image.grad)
