"""Recognises the leaves that require a gradient."""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    literal,
    method_name,
    parent,
    same_code,
    source_of,
)
from torchmigrate.analysis.torch_names import PARAMETER, WRAPPERS
from torchmigrate.analysis.values import holds_module


def weight_verdicts(node: ast.AST) -> list[bool]:
    """For each place that can have made the tensor, whether it made a weight."""
    return [bool(maker and _makes_weight(maker)) for maker, _ in producers(node)]


def _is_replaced_by_parameter(read: ast.Attribute) -> bool:
    """`layer.bias = nn.Parameter(...)` in the same function shows what an unseen layer holds."""
    return any(
        isinstance(given := getattr(parent(other), "value", None), ast.Call)
        and qualified_name(given.func) == PARAMETER
        for other in source_of(read).index.attributes[read.attr]
        if same_code(other, read) and enclosing_def(other) is enclosing_def(read)
    )


def _makes_weight(maker: ast.AST) -> bool:
    if isinstance(maker, ast.Attribute):
        is_layers = maker.attr.startswith(("weight", "bias"))
        return is_layers and (holds_module(maker.value) or _is_replaced_by_parameter(maker))
    if not isinstance(maker, ast.Call):
        return False
    name = qualified_name(maker.func)
    flag = argument(maker, 1 if name in WRAPPERS else None, "requires_grad")
    if flag:
        return literal(flag) is True
    return name == PARAMETER or method_name(maker) in ("parameters", "named_parameters")
