"""What annotations and the uses of a variable show about it, where its origin cannot be seen."""

import ast

from torchmigrate.analysis.kinds import ARRAY, BOOL, DEVICE, FLOAT, INT, STR, TENSOR, Value
from torchmigrate.analysis.library import TENSOR_ONLY_ATTRIBUTES
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import name_of, qualified_name
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import call_given, call_of, last_name, parent

_ANNOTATIONS = {
    "builtins.int": INT,
    "builtins.float": FLOAT,
    "builtins.bool": BOOL,
    "builtins.str": STR,
    "numpy.ndarray": ARRAY,
    "torch.device": DEVICE,
    "torch.autograd.Variable": TENSOR,
}
_TYPE_TESTS = {"isinstance", "type", "is_tensor", "hasattr"}


def annotated_value(annotation: ast.expr | None) -> Value | None:
    name = (qualified_name(annotation) if annotation else None) or ""
    if name.startswith("torch.") and name.endswith("Tensor"):
        return TENSOR
    return _ANNOTATIONS.get(name)


@memo
def is_used_as_tensor(binding: ast.AST) -> bool:
    if not isinstance(binding, ast.Name | ast.arg):
        return False
    uses = local_readers(binding, name_of(binding))
    tested = any((call := call_given(use)) and last_name(call.func) in _TYPE_TESTS for use in uses)
    return not tested and any(map(_demands_tensor, uses))


def _demands_tensor(use: ast.Name) -> bool:
    above = parent(use)
    if isinstance(above, ast.Attribute):
        # NumPy's `size` is a number, not a method.
        return above.attr in TENSOR_ONLY_ATTRIBUTES or (
            above.attr == "size" and bool(call_of(above))
        )
    if isinstance(above, ast.Call) and above.args[:1] == [use]:
        name = qualified_name(above.func) or ""
        return name.startswith("torch.nn.functional.") or name == "torch.autograd.Variable"
    return False
