"""What torch's functions that make a tensor from sizes or data give."""

from collections.abc import Callable

from torchmigrate.analysis.kinds import Dtype, Tensor
from torchmigrate.analysis.library.dtypes import dtype_named, dtype_of, requested
from torchmigrate.analysis.library.indexing import element
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.ranks import (
    count_of,
    rank_of,
    rank_of_constructed,
    rank_of_sizes,
    shifted,
)
from torchmigrate.analysis.library.tables import table

Factory = Callable[[Operands], Tensor]


def constructed(dotted: str, operands: Operands) -> Tensor:
    """`torch.LongTensor(...)` and its siblings."""
    return Tensor(dtype_named(dotted), rank_of_constructed(operands))


def _fixed(dtype: Dtype | None, rank: int | None) -> Factory:
    return lambda operands: Tensor(requested(operands, dtype), rank)


def _from_sizes(operands: Operands) -> Tensor:
    return Tensor(requested(operands, "float"), rank_of_sizes(operands))


def _from_data(operands: Operands) -> Tensor:
    data = operands.value(0, "data", "input")
    return Tensor(requested(operands, dtype_of(data), 1), rank_of(data))


def _full(operands: Operands) -> Tensor:
    fill = "float" if operands.written_before("1.7") else dtype_of(operands.value(1, "fill_value"))
    return Tensor(requested(operands, fill), count_of(operands.node(0, "size"), operands.evaluate))


def _arange(operands: Operands) -> Tensor:
    named = (operands.node(None, name) for name in ("start", "end", "step"))
    bounds = [*operands.positional, *filter(None, named)]
    dtypes = {dtype_of(operands.evaluate(bound)) for bound in bounds}
    if "float" in dtypes or operands.written_before("0.4.1"):
        return Tensor(requested(operands, "float"), 1)
    return Tensor(requested(operands, "int" if dtypes == {"int"} else None), 1)


def _randint(operands: Operands) -> Tensor:
    sizes = operands.node(max(len(operands.positional) - 1, 0), "size")
    dtype = requested(operands, None if operands.written_before("1.0") else "int")
    return Tensor(dtype, count_of(sizes, operands.evaluate))


def _joined(added_rank: int | None) -> Factory:
    def join(operands: Operands) -> Tensor:
        parts = element(operands.value(0, "tensors", "seq"))
        rank = None if added_rank is None else shifted(rank_of(parts), added_rank)
        return Tensor(dtype_of(parts), rank)

    return join


def _einsum(operands: Operands) -> Tensor:
    equation = operands.constant(0)
    is_explicit = isinstance(equation, str) and "->" in equation and "." not in equation
    return Tensor(None, len(equation.partition("->")[2].replace(" ", "")) if is_explicit else None)


FACTORIES: dict[str, Factory] = table(
    ("zeros ones empty rand randn", _from_sizes),
    ("tensor as_tensor from_numpy zeros_like ones_like empty_like rand_like", _from_data),
    ("randn_like", _from_data),
    ("full", _full),
    ("arange", _arange),
    ("randint", _randint),
    ("range linspace logspace hann_window hamming_window bartlett_window", _fixed("float", 1)),
    ("eye", _fixed("float", 2)),
    ("normal", _fixed("float", None)),
    ("randperm", _fixed("int", 1)),
    ("tril_indices triu_indices", _fixed("int", 2)),
    ("sparse_coo_tensor", _fixed(None, None)),
    ("cat concat concatenate", _joined(0)),
    ("stack", _joined(1)),
    ("hstack vstack dstack", _joined(None)),
    ("einsum", _einsum),
)
