"""Cosine transforms and their inverses, at an even and an odd length."""

import torch_dct as dct
from probing import numbers, show

for length in 6, 5:
    signal = numbers("signal", 3, length).requires_grad_()
    spectrum = dct.dct_2d(signal, norm="ortho")
    filtered = dct.idct(spectrum * numbers("filter", 3, length))
    (filtered * numbers("upstream", 3, length)).sum().backward()
    show("first kind", dct.dct1(signal))
    show("spectrum", spectrum)
    show("filtered", filtered)
    show("grad", signal.grad)
