"""The values that type annotations declare."""

import ast

from torchmigrate.analysis.kinds import (
    ARRAY,
    BOOL,
    DEVICE,
    FLOAT,
    INT,
    STR,
    TENSOR,
    Value,
    tuple_of,
)
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.torch_names import VARIABLE

_ANNOTATIONS = {
    "builtins.int": INT,
    "builtins.float": FLOAT,
    "builtins.bool": BOOL,
    "builtins.str": STR,
    "numpy.ndarray": ARRAY,
    "torch.device": DEVICE,
    VARIABLE: TENSOR,
}


def annotated_value(annotation: ast.expr | None) -> Value | None:
    if isinstance(annotation, ast.Subscript):
        return _annotated_tuple(annotation)
    name = (qualified_name(annotation) if annotation else None) or ""
    if name.startswith("torch.") and name.endswith("Tensor"):
        return TENSOR
    return _ANNOTATIONS.get(name)


def _annotated_tuple(annotation: ast.Subscript) -> Value | None:
    """Sizes, as in `Tuple[int, int]`. Of tensors, the callers tell more than an annotation."""
    if qualified_name(annotation.value) not in ("typing.Tuple", "builtins.tuple"):
        return None
    fields = [annotated_value(each) for each in getattr(annotation.slice, "elts", ())]
    return tuple_of(*[INT] * len(fields)) if set(fields) == {INT} else None
