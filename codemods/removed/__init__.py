"""Functions, arguments and modules that PyTorch and torchvision removed."""
