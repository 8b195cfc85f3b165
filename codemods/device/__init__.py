"""Hard-coded devices, and tensors left on the wrong one."""
