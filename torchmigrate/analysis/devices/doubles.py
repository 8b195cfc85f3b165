"""Tensors that are float64: by request, or because NumPy's arrays are unless told otherwise."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import keyword, last_name, method_name, receiver
from torchmigrate.analysis.tensors.operations import MAY_BE_VIEWS

NARROWING_CASTS = {"float": "float32", "long": "long"}
_FILLED = ("zeros", "ones", "empty", "eye", "identity")
_DRAWN = ("rand", "randn", "random", "random_sample", "uniform", "normal", "beta")
_WINDOWS = ("linspace", "hanning", "hamming")
# A file may hold any dtype, so it may hold this one.
_READ = ("numpy.load", "numpy.loadtxt", "numpy.genfromtxt", "numpy.fromfile", "scipy.io.loadmat",
         "pandas.read_csv")  # fmt: skip
_DOUBLES = {
    *_READ,
    *(f"numpy.{name}" for name in _WINDOWS),
    *(f"numpy.random.{name}" for name in _DRAWN),
}
_SHARING = ("torch.from_numpy", "torch.tensor", "torch.as_tensor", "torch.autograd.Variable")
_RESHAPING = MAY_BE_VIEWS | {"to_numpy", "copy"}
_MAX_STEPS = 6


def is_numpy_double(node: ast.AST, steps: int = _MAX_STEPS) -> bool:
    """Whether it can be such an array, or a tensor made from one with no cast on the way."""
    return steps > 0 and any(_makes_double(made, steps - 1) for made, _ in flow.producers(node))


def is_double(node: ast.AST) -> bool:
    return is_numpy_double(node) or any(asks_for_double(made) for made, _ in flow.producers(node))


def asks_for_double(call: ast.AST | None) -> bool:
    if not isinstance(call, ast.Call):
        return False
    dtype = keyword(call, "dtype")
    return last_name(dtype.value if dtype else call.func) in ("float64", "double", "DoubleTensor")


def _makes_double(made: ast.AST | None, steps: int) -> bool:
    if isinstance(made, ast.BinOp):
        return is_numpy_double(made.left, steps) or is_numpy_double(made.right, steps)
    if isinstance(made, ast.Subscript | ast.Attribute):
        is_part = isinstance(made, ast.Subscript) or made.attr in ("T", "values")
        return is_part and is_numpy_double(made.value, steps)
    if not isinstance(made, ast.Call) or keyword(made, "dtype"):
        return False
    name = qualified_name(made.func) or ""
    if name in _SHARING:
        return any(is_numpy_double(given, steps) for given in made.args[:1])
    if name:
        return name in _DOUBLES or (name.removeprefix("numpy.") in _FILLED and len(made.args) == 1)
    return method_name(made) in _RESHAPING and is_numpy_double(receiver(made), steps)
