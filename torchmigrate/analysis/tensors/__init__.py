"""Questions about tensors: what is done with them, their masks, strides and gradients."""
