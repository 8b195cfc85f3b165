"""The closed-form data step of plug-and-play restoration."""

import torch
from probing import DEVICE, given, numbers, step, stub

stub(
    "cv2",
    "torchvision",
    "torchvision.utils",
    "matplotlib",
    "matplotlib.pyplot",
    "mpl_toolkits.mplot3d",
)
from utils.utils_sisr import data_solution, pre_calculate  # noqa: E402

guess, kernel = given("guess", 1, 2, 8, 8), numbers("kernel", 1, 1, 3, 3).abs().to(DEVICE)
spectra = pre_calculate(numbers("small", 1, 2, 4, 4).to(DEVICE), kernel, 2)
step("restored", data_solution(guess, *spectra, torch.ones(1, 1, 1, 1).to(DEVICE), 2), guess)
