"""`x.sum(1)` and `torch.sum(x, 1)` as one thing, and what passes a tensor's elements along."""

import ast
from typing import NamedTuple, TypeGuard

from torchmigrate.analysis.kinds import NONE, Array, Tensor, Unknown
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, last_name, literal, method_name, receiver
from torchmigrate.analysis.values import value_of

MOVES = words("cuda cpu detach Variable from_numpy requires_grad_ pin_memory")
VIEWS = words("""
    view view_as reshape reshape_as flatten t transpose permute squeeze unsqueeze narrow select
    diagonal expand expand_as
""")
"""Their results share the memory of their tensor."""
MAY_BE_VIEWS = VIEWS | {"contiguous"}
REARRANGES = (
    MOVES
    | MAY_BE_VIEWS
    | words("clone repeat squeeze_ unsqueeze_ index_select gather flip tril triu")
)
WITH_INDICES = words("max min median mode kthvalue sort topk")
"""Along a dimension, they give a pair: the values and their positions."""


class Operation(NamedTuple):
    call: ast.Call
    name: str
    subject: ast.expr
    is_function: bool

    def argument(self, index: int | None, *names: str) -> ast.expr | None:
        """Positions count as in the method."""
        return argument(self.call, None if index is None else index + self.is_function, *names)


def as_functions(*names: str) -> list[str]:
    """The functions of torch that mirror these methods."""
    return [f"{owner}.{name}" for name in names for owner in ("torch", "torch.Tensor")]


def operation(node: ast.AST | None) -> Operation | None:
    """The call as an operation on a tensor or array, unless it is surely something else."""
    if not isinstance(node, ast.Call):
        return None
    if dotted := qualified_name(node.func):
        subject = argument(node, 0, "input")
        if subject and dotted.startswith("torch."):
            return Operation(node, dotted.rpartition(".")[2], subject, is_function=True)
    elif name := method_name(node):
        owners = value_of(receiver(node)) - NONE
        if not owners or any(isinstance(kind, Tensor | Array | Unknown) for kind in owners):
            return Operation(node, name, receiver(node), is_function=False)
    return None


def rearranged_from(node: ast.AST) -> ast.expr | None:
    """The tensor whose elements this expression selects, moves or reshapes."""
    if isinstance(node, ast.Subscript):
        return node.value
    if isinstance(node, ast.Attribute):
        return node.value if node.attr in ("data", "T") else None
    done = operation(node)
    if done is None:
        return None
    is_move = done.name == "to" and _dtypes(node) == _dtypes(done.subject)
    return done.subject if is_move or done.name in REARRANGES else None


def _dtypes(node: ast.AST) -> set[str | None]:
    return {getattr(kind, "dtype", None) for kind in value_of(node)}


def operands_of(node: ast.BinOp | ast.AugAssign) -> tuple[ast.expr, ast.expr]:
    return (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)


def other_operand(operator: ast.BinOp, known: ast.AST) -> ast.expr:
    return operator.right if operator.left is known else operator.left


def without_data(node: ast.expr) -> ast.expr:
    """`x` for both `x` and `x.data`."""
    return node.value if type(node) is ast.Attribute and node.attr == "data" else node


def is_first_of_data(node: ast.AST) -> TypeGuard[ast.Subscript]:
    """`loss.data[0]`, which is migrated to a Python number."""
    return (
        type(node) is ast.Subscript and last_name(node.value) == "data" and literal(node.slice) == 0
    )
