"""A differentiable neural computer reads two sequences, keeping its memory between them."""

from probing import fill, numbers, show, stub

stub("pyflann", "faiss")
from dnc import DNC  # noqa: E402

model = fill(DNC(4, 6, nr_cells=3, cell_size=2, read_heads=1), scale=0.8)
state = ([(numbers("h", 2, 2, 6), numbers("c", 2, 2, 6))], None, None)
for name in "first", "second":
    output, state = model(numbers(name, 2, 3, 4), state)
    show(name, output)
output.sum().backward()
show("grad", model.output.weight.grad)
