"""Whether an operand is a tensor, where its value cannot be followed all the way."""

import ast

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of, is_torch_module, own_class
from torchmigrate.analysis.evidence import is_used_as_number
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Scalar, Tensor, only, some
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import function_of, last_name, parameters, parent
from torchmigrate.analysis.tensors.operations import is_first_of_data
from torchmigrate.analysis.values import possible_ranks, value_of


def is_part_of_module(node: ast.AST) -> bool:
    """Whether this is `self`, `self.name` or `self.name[i]` in a `torch.nn.Module`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    cls = own_class(node)
    return bool(cls and is_torch_module(cls))


def is_taken_from_module(layer: ast.AST) -> bool:
    """The same, also by way of variables, arguments and loops over a module's layers."""
    return any(node and is_part_of_module(node) for node, _ in flow.trace_back(Part(layer)))


def is_tensor_operand(node: ast.AST) -> bool:
    """Whether an operand is a tensor rather than a number. A module's first input counts as one."""
    value = value_of(node)
    if _may_give_number(node):
        return False
    if only(value - UNKNOWN, Tensor) or (some(value, Tensor) and not isinstance(node, ast.Name)):
        return True
    bindings = flow.bindings_of(node) if isinstance(node, ast.Name) else ()
    return _is_layer_output(node) or (bool(bindings) and all(map(_holds_tensor, bindings)))


def _may_give_number(node: ast.AST) -> bool:
    """`loss.data[0]`, or a function that takes its place."""
    if isinstance(node, ast.Call):
        return bool(calls.sites(node) and some(value_of(node) - NONE, Scalar))
    return is_first_of_data(node) and not any(possible_ranks(node))


def _is_layer_output(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call) or not node.args or not is_part_of_module(node.func):
        return False
    return value_of(node) == UNKNOWN and not calls.sites(node)


def _holds_tensor(binding: ast.AST) -> bool:
    if not isinstance(binding, ast.arg):
        return all(not path and _is_layer_output(node) for node, path in flow.assigned(binding))
    function = function_of(binding)
    is_forward = class_of(function) and getattr(function, "name", "") == "forward"
    if not is_forward or parameters(function)[1:2] != [binding]:
        return False
    return not is_used_as_number(binding)


def is_no_tensor(part: Part) -> bool:
    value = value_of(part.node)
    return bool(only(value, Scalar) or only(value, Array))


def is_indexed_as_array(parameter: ast.arg) -> bool:
    """Whether code reads its shape, takes a part along two axes, or reduces it."""
    return any(
        last_name(above) in ("shape", "sum", "mean", "reshape", "transpose", "squeeze", "numpy")
        or isinstance(getattr(above, "slice", None), ast.Tuple)
        for read in local_readers(parameter, parameter.arg)
        if getattr(above := parent(read), "value", None) is read
    )
