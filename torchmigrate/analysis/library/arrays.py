"""What NumPy gives."""

from collections.abc import Callable

from torchmigrate.analysis.kinds import (
    ARRAY,
    BOOL,
    FLOAT,
    INT,
    SHAPE,
    UNKNOWN,
    Array,
    Dtype,
    Made,
    Tensor,
    Value,
    items,
    one,
    only,
    some,
)
from torchmigrate.analysis.library.dtypes import dtype_meant, dtype_named, dtype_of, requested
from torchmigrate.analysis.library.indexing import element
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.ranks import (
    count_of,
    rank_after_reducing,
    rank_of,
    rank_of_sizes,
    shifted,
)
from torchmigrate.analysis.library.results import as_lists, item
from torchmigrate.analysis.library.tables import table

Rule = Callable[[Array, Operands], Value]
Factory = Callable[[Operands], Value]

GENERATORS = ("numpy.random.RandomState", "numpy.random.Generator")
_INDICES = items("tuple", one(Array("int", 1)))


def function(dotted: str, operands: Operands) -> Value | None:
    name = dotted.removeprefix("numpy.")
    if name == "random.default_rng":
        return one(Made("numpy.random.Generator"))
    if name in _FACTORIES:
        return _FACTORIES[name](operands)
    if name in ("float", "int", "bool"):
        return {"float": FLOAT, "int": INT, "bool": BOOL}[name]
    data = operands.value(0) if name in _RULES or dtype_named(dotted) else None
    if data is None:
        return None
    if name not in _RULES:
        return one(Array(dtype_named(dotted), rank_of(data)))
    if name == "argsort" and only(data, Tensor):
        return one(Tensor("int", rank_of(data)))
    if some(data, Tensor) and name not in _CONVERTS:
        return UNKNOWN  # NumPy hands many of these back to the tensor.
    return _RULES[name](Array(dtype_of(data), rank_of(data)), operands.after_first())


def method(owner: Array, name: str, operands: Operands) -> Value:
    if name == "reshape":
        return one(Array(owner.dtype, rank_of_sizes(operands)))
    rule = None if name == "sort" else _RULES.get(name)
    return rule(owner, operands) if rule else UNKNOWN


def drawn_by_generator(name: str, operands: Operands) -> Value:
    """A generator's methods are the functions of `numpy.random`."""
    return function(f"numpy.random.{name}", operands) or UNKNOWN


def _always(value: Value) -> Factory:
    return lambda operands: value


def _from_shape(operands: Operands) -> Value:
    rank = count_of(operands.node(0, "shape"), operands.evaluate)
    return one(Array(requested(operands, "float", 1), rank))


def _full(operands: Operands) -> Value:
    dtype = requested(operands, dtype_of(operands.value(1, "fill_value")), 2)
    return one(Array(dtype, count_of(operands.node(0, "shape"), operands.evaluate)))


def _arange(operands: Operands) -> Value:
    dtypes = {dtype_of(operands.evaluate(bound)) for bound in operands.positional}
    is_whole = dtypes == {"int"} and not operands.node(None, "start", "stop", "step")
    dtype: Dtype | None = "float" if "float" in dtypes else "int" if is_whole else None
    return one(Array(requested(operands, dtype, 3), 1))


def _joined(operands: Operands) -> Value:
    return one(Array(requested(operands, dtype_of(element(operands.value(0))))))


def _drawn(dtype: Dtype, number: Value, size_at: int) -> Factory:
    """Without a size, NumPy draws a Python number."""

    def draw(operands: Operands) -> Value:
        if size := operands.node(size_at, "size"):
            return one(Array(requested(operands, dtype), count_of(size, operands.evaluate)))
        ranks = {rank_of(operands.evaluate(given)) for given in operands.positional}
        return number if ranks <= {0} else number | one(Array(dtype))

    return draw


def _random(operands: Operands) -> Value:
    return one(Array("float", rank_of_sizes(operands))) if operands.positional else FLOAT


def _chosen(operands: Operands) -> Value:
    """`choice` and `permutation` take a count for the range up to it."""
    size = operands.node(1, "size")
    rank = count_of(size, operands.evaluate) if size else None
    return one(Array("int", rank)) if dtype_of(operands.value(0, "a")) == "int" else UNKNOWN


def _reduction(dtype: Callable[[Dtype | None], Dtype | None]) -> Rule:
    return lambda owner, operands: one(
        Array(
            requested(operands, dtype(owner.dtype)), rank_after_reducing(owner.rank, operands, None)
        )
    )


def _summed(dtype: Dtype | None) -> Dtype | None:
    return "int" if dtype == "bool" else dtype if dtype in ("float", "int") else None


def _converted(owner: Array, operands: Operands) -> Value:
    rank = owner.rank if operands.lacks(None, "ndmin", "shape") else None
    return one(Array(requested(operands, owner.dtype, 0), rank))


_FACTORIES: dict[str, Factory] = table(
    ("zeros ones empty", _from_shape),
    ("full", _full),
    ("arange", _arange),
    ("eye identity", lambda operands: one(Array(requested(operands, "float"), 2))),
    ("linspace logspace", lambda operands: one(Array(requested(operands, "float")))),
    ("concatenate stack vstack hstack dstack column_stack", _joined),
    ("random.rand random.randn", _random),
    ("random.random random.random_sample random.standard_normal", _drawn("float", FLOAT, 0)),
    ("random.uniform random.normal random.beta", _drawn("float", FLOAT, 2)),
    ("random.randint random.integers random.binomial", _drawn("int", INT, 2)),
    ("random.poisson random.geometric", _drawn("int", INT, 1)),
    ("random.choice", _chosen),
    ("random.permutation", lambda on: ARRAY if _chosen(on) == UNKNOWN else _chosen(on)),
    ("flatnonzero", _always(one(Array("int", 1)))),
    ("setdiff1d union1d intersect1d setxor1d", _always(one(Array(None, 1)))),
    ("argwhere", _always(one(Array("int", 2)))),
    ("digitize searchsorted count_nonzero indices", _always(one(Array("int")))),
    ("bincount", lambda on: one(Array("int" if on.lacks(1, "weights") else "float", 1))),
    ("where", lambda operands: _INDICES if len(operands.positional) == 1 else ARRAY),
    ("meshgrid split array_split", _always(items("list", ARRAY))),
    ("shape", _always(SHAPE)),
    ("size ndim", _always(INT)),
    ("allclose array_equal isscalar", _always(BOOL)),
    ("logical_and logical_or logical_not logical_xor isin", _always(one(Array("bool")))),
    ("linalg.norm linalg.inv linalg.det percentile interp cov", _always(one(Array("float")))),
    (
        """add subtract multiply divide power maximum minimum matmul outer einsum append insert
        diff cross kron fromfile frombuffer fromstring loadtxt genfromtxt full_like""",
        _always(ARRAY),
    ),
)
_CONVERTS = ("array", "asarray", "ascontiguousarray")
_RULES: dict[str, Rule] = table(
    ("array asarray zeros_like ones_like empty_like", _converted),
    ("ascontiguousarray", lambda owner, operands: one(Array(requested(operands, owner.dtype, 0)))),
    (
        "copy transpose swapaxes moveaxis abs absolute sign flip fliplr flipud roll rot90 pad sort",
        lambda owner, _: one(owner),
    ),
    (
        "reshape squeeze tile repeat take delete diag triu tril round around broadcast_to",
        lambda owner, _: one(Array(owner.dtype)),
    ),
    (
        "exp log log2 log10 log1p sqrt sin cos tan tanh arccos arcsin arctan",
        lambda owner, _: one(Array("float", owner.rank)),
    ),
    (
        "floor ceil clip dot",
        lambda owner, _: one(Array("float" if owner.dtype == "float" else None)),
    ),
    ("cumsum cumprod", lambda owner, on: one(Array(requested(on, _summed(owner.dtype))))),
    ("isnan isinf isfinite", lambda owner, _: one(Array("bool", owner.rank))),
    ("flatten ravel", lambda owner, _: one(Array(owner.dtype, 1))),
    ("expand_dims", lambda owner, on: one(Array(owner.dtype, _expanded(owner, on)))),
    ("argsort", lambda owner, _: one(Array("int", owner.rank))),
    ("nonzero", lambda *_: _INDICES),
    (
        "astype",
        lambda owner, on: one(Array(dtype_meant(on.node(0, "dtype"), on.evaluate), owner.rank)),
    ),
    ("sum prod", _reduction(_summed)),
    ("mean std var median nanmean", _reduction(lambda _: "float")),
    ("max min amax amin", _reduction(lambda dtype: dtype)),
    ("argmax argmin", _reduction(lambda _: "int")),
    ("any all", _reduction(lambda _: "bool")),
    ("item", item),
    ("tolist", as_lists),
)


def _expanded(owner: Array, operands: Operands) -> int | None:
    added = count_of(operands.node(0, "axis"), operands.evaluate)
    return shifted(owner.rank, added) if added else None
