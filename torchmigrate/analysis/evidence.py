"""What the uses of a variable show about it, where its origin cannot be seen."""

import ast

from torchmigrate.analysis.conditions import conditions_around, negated
from torchmigrate.analysis.kinds import (
    TENSOR,
    Items,
    Tensor,
    Value,
    one,
    some,
)
from torchmigrate.analysis.library import TENSOR_ONLY_ATTRIBUTES
from torchmigrate.analysis.library.methods import CASTS, RESHAPES_IN_PLACE, RULES
from torchmigrate.analysis.library.tensors import MASKED, TAKE_A_TENSOR_FIRST
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, name_of, qualified_name, references_in
from torchmigrate.analysis.scopes import definitions, local_readers
from torchmigrate.analysis.syntax import (
    argument,
    assigned_value,
    call_given,
    call_of,
    is_read,
    keyword,
    last_name,
    method_called_on,
    method_name,
    parent,
    project_of,
    source_of,
    statements_before,
)
from torchmigrate.analysis.torch_names import VARIABLE
from torchmigrate.sources.source import Source

_MAKE_ITS_LIKE = {
    f"torch.{name}_like" for name in ("zeros", "ones", "empty", "full", "rand", "randn")
}
_METHODS_OF_TENSORS = {("t", 0), ("sigmoid", 0), ("pow", 1), ("matmul", 1), ("gather", 2)}
_TAKE_NUMBERS = ("builtins.range", "builtins.xrange", "math.", "torch.arange", "torch.eye")
_TYPE_TESTS = {"isinstance", "type", "is_tensor", "hasattr"}


@memo
def is_used_as_tensor(binding: ast.AST) -> bool:
    if not isinstance(binding, ast.Name | ast.arg):
        return False
    uses = local_readers(binding, name_of(binding))
    tested = any((call := call_given(use)) and last_name(call.func) in _TYPE_TESTS for use in uses)
    return not tested and any(map(demands_tensor, uses))


@memo
def is_used_as_number(parameter: ast.arg) -> bool:
    """As a count, or by the `math` module. A tensor that could be has no device to follow."""
    calls = filter(None, map(call_given, local_readers(parameter, parameter.arg)))
    return any((qualified_name(call.func) or "").startswith(_TAKE_NUMBERS) for call in calls)


def is_always_used_as_tensor(binding: ast.AST) -> bool:
    """By a use that no test can skip, and that sees no other binding."""
    uses = (use for use in local_readers(binding, name_of(binding)) if len(definitions(use)) == 1)
    return any(demands_tensor(use) and not any(conditions_around(use)) for use in uses)


def without_containers(parameter: ast.arg, value: Value) -> Value:
    """A list that some caller seems to pass is ruled out by a use that always runs."""
    if not some(value, Tensor) or not (containers := some(value, Items)):
        return value
    is_sure = is_always_used_as_tensor(parameter) and is_used_as_tensor(parameter)
    return value.difference(containers) if is_sure else value


def is_ruled_out_as_tensor(read: ast.Name, at: ast.AST) -> bool:
    """Whether a node runs only where `isinstance` or `is_tensor` has said that this is none."""
    tests = _tensor_tests(source_of(read)).get(read.id)
    if not tests or project_of(read).written_before("0.4"):  # A Variable was no tensor then.
        return False
    for test, outcome in conditions_around(at):
        if operand := negated(test):
            test, outcome = operand, not outcome
        if not outcome and test in tests and definitions(tests[test]) == definitions(read):
            return True
    return False


@memo
def _tensor_tests(source: Source) -> dict[str, dict[ast.AST, ast.Name]]:
    """For each variable's name, the calls that ask whether it is a tensor."""
    if not source.has_text("isinstance") and not source.has_text("is_tensor"):
        return {}
    classes = map(call_given, references_in(source, "torch.Tensor"))
    asking = [call for call in classes if call and last_name(call.func) == "isinstance"]
    found: dict[str, dict[ast.AST, ast.Name]] = {}
    for call in (*asking, *calls_in(source, "torch.is_tensor")):
        if isinstance(asked := argument(call, 0), ast.Name):
            found.setdefault(asked.id, {})[call] = asked
    return found


def with_rank_shown(binding: ast.AST, value: Value) -> Value:
    """The rank of what callers pass, where only the function itself shows it."""
    if type(binding) is not ast.arg or not source_of(binding).has_text(".size()"):
        return value
    blurred = [kind for kind in value if type(kind) is Tensor and kind.rank is None]
    [shown] = some(tensor_shown_by_uses(binding) if blurred else TENSOR, Tensor)
    return value.difference(blurred) | {Tensor(kind.dtype, shown.rank) for kind in blurred}


@memo
def tensor_shown_by_uses(binding: ast.AST) -> Value:
    """`n, c, h, w = x.size()` shows a parameter's rank, if a function starts with it."""
    uses = local_readers(binding, binding.arg) if isinstance(binding, ast.arg) else ()
    for size in filter(None, map(method_called_on, uses)):
        statement = parent(size)
        if method_name(size) == "size" and isinstance(statement, ast.Assign):
            names = getattr(statement.targets[0], "elts", ())
            is_certain = parent(statement) is parent(parent(binding)) and not any(
                isinstance(earlier, ast.If) for earlier in statements_before(statement)
            )
            if names and is_certain and ast.Starred not in map(type, names):
                return one(Tensor(None, len(names)))
    return TENSOR


def _is_only_of_tensors(call: ast.Call) -> bool:
    """NumPy's `size` is a number, its `view` takes a dtype, and its `dim` is `axis`."""
    name, count = method_name(call), len(call.args)
    is_named = name == "size" or (name, count) in _METHODS_OF_TENSORS
    return (
        is_named or (name == "view" and count > 1) or bool(keyword(call, "dim") and name in RULES)
    )


def demands_tensor(use: ast.AST) -> bool:
    """Whether what is done with an expression here can only be done with a tensor."""
    above = parent(use)
    if isinstance(above, ast.Compare) and isinstance(above.comparators[0], ast.Constant):
        return last_name(parent(above)) in ("float", "cpu", "numpy") or demands_tensor(above)
    if isinstance(above, ast.Attribute):
        call = call_of(above)
        return above.attr in TENSOR_ONLY_ATTRIBUTES or bool(call and _is_only_of_tensors(call))
    if isinstance(above, ast.Call) and above.args[:1] == [use]:
        name = qualified_name(above.func) or ""
        if name in TAKE_A_TENSOR_FIRST or name == VARIABLE or name in _MAKE_ITS_LIKE:
            return True
        return name.startswith("torch.nn.functional.") or method_name(above) in MASKED
    return False


def without_changes_in_place(binding: ast.AST, value: Value) -> Value:
    """Forget a tensor's rank if it is reshaped in place, and all of it if `.data` is recast."""
    if not isinstance(binding, ast.Name | ast.arg) or not (tensors := some(value, Tensor)):
        return value
    uses = local_readers(binding, name_of(binding))
    if any(map(_is_recast, uses)):
        return value.difference(tensors) | TENSOR
    if isinstance(binding, ast.Name) and any(map(_is_reshaped, uses)):
        return value.difference(tensors) | {Tensor(kind.dtype) for kind in tensors}
    return value


def _is_recast(use: ast.AST) -> bool:
    """As in `x.data = x.data.float()`."""
    data = parent(use)
    if last_name(data) != "data" or is_read(data):
        return False
    return method_name(assigned_value(data)) in {*CASTS, "to", "type", "type_as"}


def _is_reshaped(use: ast.AST) -> bool:
    above = parent(use)
    return last_name(parent(above) if last_name(above) == "data" else above) in RESHAPES_IN_PLACE
