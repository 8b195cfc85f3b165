"""Names of torch's that several questions look for."""

VARIABLE = "torch.autograd.Variable"
PARAMETER = "torch.nn.Parameter"
SEQUENCE_LAYERS = ("torch.nn.RNN", "torch.nn.LSTM", "torch.nn.GRU")
CELLS = tuple(f"{layer}Cell" for layer in SEQUENCE_LAYERS)
WRAPPERS = (VARIABLE, PARAMETER)
"""Their result shares the memory of the tensor that they are given."""

DTYPES = {"Float": "float32", "Double": "float64", "Half": "float16", "BFloat16": "bfloat16",
          "Long": "long", "Int": "int32", "Short": "int16", "Char": "int8", "Byte": "uint8",
          "Bool": "bool"}  # fmt: skip
"""From `Float` in `torch.FloatTensor` to the name of its dtype."""
CPU_TYPES = tuple(f"torch.{name}Tensor" for name in ("", *DTYPES))
