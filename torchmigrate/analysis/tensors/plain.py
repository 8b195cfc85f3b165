"""Before PyTorch 0.4, plain tensors gave Python numbers where a `Variable` gave a `Variable`."""

import ast

from torchmigrate.analysis.flow import origins, producers, trace_forward
from torchmigrate.analysis.kinds import Array, Library, only
from torchmigrate.analysis.library.factories import FACTORIES
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.names import is_passed_to, qualified_name
from torchmigrate.analysis.scopes import may_be_parameter
from torchmigrate.analysis.syntax import call_given, last_name, literal, parent
from torchmigrate.analysis.tensors.operations import operands_of, operation
from torchmigrate.analysis.values import value_of

REDUCTIONS = ("sum", "prod", "mean", "std", "var", "max", "min", "median", "norm", "dot", "dist")
_TAKE_NUMBERS = (
    "builtins.str",
    "builtins.repr",
    "builtins.divmod",
    "builtins.isinstance",
    "json.",
    "numpy.",
)
_MAX_STEPS = 10


def was_plain_tensor(node: ast.AST, steps: int = _MAX_STEPS) -> bool:
    """Whether it was no `Variable`. The two did not mix, so one plain operand is enough."""
    if isinstance(node, ast.Attribute):
        return node.attr == "data"
    if steps == 0:
        return False
    if isinstance(node, ast.Name):
        if may_be_parameter(node):
            return False
        made = [part.node for part in origins(node) or ()]
        return bool(made) and all(each and was_plain_tensor(each, steps - 1) for each in made)
    return any(was_plain_tensor(each, steps - 1) for each in _tensor_operands(node))


def was_made_plain(node: ast.AST, steps: int = 4) -> bool:
    """Also through containers, pairs of results and the factories, which made no `Variable`."""
    made = [part.node for part in producers(node)]
    return bool(made and steps) and all(each and _is_plain_maker(each, steps) for each in made)


def _is_plain_maker(node: ast.AST, steps: int) -> bool:
    called = only(value_of(node.func), Library) if isinstance(node, ast.Call) else ()
    if called and all(_is_factory(each.name) for each in called):
        return True
    if isinstance(node, ast.BinOp):
        operands = [side for side in operands_of(node) if rank_of(value_of(side))]
    else:
        operands = _tensor_operands(node)
    return was_plain_tensor(node) or any(was_made_plain(each, steps - 1) for each in operands)


def is_listed_with_plain(node: ast.AST) -> bool:
    """Whether it is one of a list of tensors, of which one was plain."""
    made = producers(node) if isinstance(node, ast.Subscript) else []
    return any(each.node and _is_plain_maker(each.node, 3) for each in made)


def _is_factory(name: str) -> bool:
    owner, _, function = name.rpartition(".")
    is_new = function in FACTORIES and not function.endswith(("_like", "cat", "stack"))
    return owner in ("torch", "torch.cuda") and (is_new or function.endswith("Tensor"))


def _tensor_operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Subscript):
        return [node.value]
    if isinstance(node, ast.BinOp | ast.Compare):
        sides = operands_of(node) if isinstance(node, ast.BinOp) else [node.left, *node.comparators]
        varying = [side for side in sides if not isinstance(side, ast.Constant)]
        # An element or a reduction of `.data` was a number, and did mix with a `Variable`.
        return [side for side in varying if len(varying) == 1 or isinstance(side, ast.Attribute)]
    done = operation(node)
    if (
        done is None
        or (qualified_name(done.call.func) or "").startswith(("torch.nn.", "torch.autograd."))
        or done.name == "Variable"
        or (done.name in REDUCTIONS and not done.argument(0))
    ):
        return []
    compared = done.argument(0) if done.name in ("eq", "ne") else None
    return [done.subject, compared] if isinstance(compared, ast.Attribute) else [done.subject]


def refuses_number(use: ast.AST) -> bool:
    """Whether a Python number would not do here."""
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Attribute | ast.Subscript):
        return above.value is use
    name = (qualified_name(call.func) if call and call.args[:1] == [use] else None) or ""
    return name.startswith("torch.") and not name.endswith("Tensor")


def needs_tensor(use: ast.AST) -> bool:
    """The same, or the code makes a number of it itself."""
    return refuses_number(use) or is_passed_to(use, "builtins.int", "builtins.float")


def needs_number(use: ast.AST) -> bool:
    """Whether a tensor without dimensions fails here, or gives another text or size."""
    above, call = parent(use), call_given(use)
    if call:
        name = last_name(call.func) or ""
        is_size = (name.endswith("Tensor") or name == "new") and call.args == [use]
        return is_size or (qualified_name(call.func) or "").startswith(_TAKE_NUMBERS)
    formatting = parent(above) if isinstance(above, ast.Tuple) else above
    if isinstance(formatting, ast.BinOp) and isinstance(text := literal(formatting.left), str):
        return "%s" in text and "%" not in text.replace("%s", "")
    if isinstance(above, ast.BinOp | ast.AugAssign | ast.Compare):
        return any(
            isinstance(side, ast.expr) and only(value_of(side), Array)
            for side in ast.iter_child_nodes(above)
        )
    return is_written_as_json(use)


def is_written_as_json(node: ast.AST) -> bool:
    takers = (call_given(part.node) for part in trace_forward(node) if part.node)
    return any(call and (qualified_name(call.func) or "").startswith("json.") for call in takers)
