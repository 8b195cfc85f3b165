"""What autograd connects: the expressions computed from a tensor, and the code that trains."""

import ast
from collections.abc import Container, Iterable, Iterator

from torchmigrate.analysis.calls import callers, functions_returning, sites
from torchmigrate.analysis.classes import derives_from, is_autograd_function
from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions, local_readers, running_scope
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    ancestors,
    call_given,
    calls_under,
    enclosing,
    enclosing_def,
    is_method_call,
    is_read,
    last_name,
    method_name,
    own_nodes,
    parent,
    receiver,
    returned,
    without_call,
)
from torchmigrate.analysis.torch_names import VARIABLE
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.analysis.walks import reachable

NO_GRAPH = words("no_grad inference_mode")
_CUTTING_ATTRIBUTES = words("""
    data detach item numpy tolist size shape dim numel requires_grad volatile is_cuda device dtype
    grad
""")
_CUTTING_BUILTINS = {
    f"builtins.{name}"
    for name in ("len", "int", "float", "bool", "str", "print", "range", "isinstance", "type")
}
_CONVERSIONS = words("cuda cpu to type float double half long")
_DIFFERENTIATING = ("torch.autograd.backward", "torch.autograd.grad")
_COMBINING = (ast.BinOp, ast.UnaryOp, ast.Tuple, ast.List, ast.Dict, ast.Starred, ast.keyword,
              ast.Subscript, ast.ListComp, ast.GeneratorExp, ast.BoolOp, ast.Compare)  # fmt: skip


def makes_variable(call: ast.Call) -> bool:
    """A call of `Variable`, or of a wrapper that hands its `**kwargs` on to one."""
    if library_name(call.func) == VARIABLE:
        return True
    return any(
        site.function.args.kwarg
        and any(
            isinstance(node, ast.Call) and _is_variable_maker(node)
            for node in own_nodes(site.function)
        )
        for site in sites(call)
    )


def _is_variable_maker(call: ast.Call) -> bool:
    owner = enclosing(call, ast.ClassDef)
    if owner and method_name(call) == "__init__":
        return derives_from(owner, VARIABLE)
    return qualified_name(call.func) == VARIABLE


def cuts_history(node: ast.AST) -> bool:
    """Whether the expression's value has no graph, whatever its operands have."""
    if isinstance(node, ast.Call):
        if qualified_name(node.func) in _CUTTING_BUILTINS or cuts_history(node.func):
            return True
        if last_name(node.func) in ("Variable", "Parameter") or makes_variable(node):
            return True
        functions = functions_returning(node)
        return bool(functions) and all(map(_returns_no_graph, functions))
    return isinstance(node, ast.Attribute) and node.attr in _CUTTING_ATTRIBUTES


def holds_integers(node: ast.AST) -> bool:
    """Then it can have no gradient."""
    dtypes = {kind.dtype for kind in only(value_of(node), Tensor)}
    return bool(dtypes) and dtypes.isdisjoint(("float", None))


@recursive(empty=False, too_deep=False)
def _returns_no_graph(function: AnyFunction) -> bool:
    """As helpers such as `to_var` and `get_batch` do."""
    results = returned(function)
    return bool(results) and all(map(_is_fresh, results))


def _is_fresh(value: ast.AST) -> bool:
    if isinstance(value, ast.Tuple):
        return all(map(_is_fresh, value.elts))
    if isinstance(value, ast.Name):
        made = origins(value) or ()
        return bool(made) and all(node and not path and cuts_history(node) for node, path in made)
    if is_method_call(value, *_CONVERSIONS):
        return _is_fresh(receiver(value))
    return cuts_history(value)


def computed_from(starts: Iterable[ast.AST], barred: Container[ast.AST] = ()) -> set[ast.AST]:
    """The starts, and the expressions and variables of their scope that carry their graph on."""
    return set(reachable(starts, lambda node: (each for each in _next(node) if each not in barred)))


def _next(node: ast.AST) -> Iterable[ast.AST]:
    above = parent(node)
    if isinstance(node, ast.Name) and not is_read(node):
        scope = running_scope(node)
        return [read for read in local_readers(node, node.id) if running_scope(read) is scope]
    if isinstance(above, ast.Tuple) and (targets := _paired_targets(above)):
        return next(
            _names(to) for to, held in zip(targets, above.elts, strict=True) if held is node
        )
    if isinstance(above, ast.Assign):
        return [name for target in above.targets for name in _names(target)]
    if isinstance(above, ast.AugAssign | ast.AnnAssign):
        return _names(above.target)
    if isinstance(above, ast.For | ast.comprehension):
        return _names(above.target) if above.iter is node else ()
    if isinstance(above, ast.IfExp):
        return () if above.test is node else [above]
    if (call := call_given(node)) and method_name(call) in ("append", "extend"):
        return _contents_of(receiver(call))
    if isinstance(above, ast.Attribute | ast.Call):
        return () if cuts_history(above) else [above]
    return [above] if isinstance(above, _COMBINING) else []


def _paired_targets(values: ast.Tuple) -> list[ast.expr]:
    """`a` and `b` in `a, b = x, y`."""
    above = parent(values)
    target = above.targets[0] if isinstance(above, ast.Assign) else None
    is_paired = isinstance(target, ast.Tuple) and len(target.elts) == len(values.elts)
    return target.elts if is_paired and isinstance(target, ast.Tuple) else []


def _names(target: ast.AST) -> list[ast.AST]:
    if isinstance(target, ast.Tuple | ast.List):
        return [name for element in target.elts for name in _names(element)]
    if isinstance(target, ast.Subscript):
        return _contents_of(target.value)
    return [target] if isinstance(target, ast.Name) else []


def _contents_of(container: ast.AST) -> list[ast.AST]:
    found = definitions(container) if isinstance(container, ast.Name) else ()
    return [binding for binding in found if isinstance(binding, ast.Name)]


def is_differentiating(call: ast.Call) -> bool:
    return method_name(call) == "backward" or qualified_name(call.func) in _DIFFERENTIATING


def backward_calls(nodes: Iterable[ast.AST]) -> Iterator[ast.Call]:
    """Among these expressions, the calls that start a backward pass."""
    return (node for node in nodes if isinstance(node, ast.Call) and is_differentiating(node))


def reaches_backward(nodes: Iterable[ast.AST], barred: Container[ast.AST] = ()) -> bool:
    """Whether a backward pass is seen to start from these, here or in the callers of a function."""
    pending = [*nodes]
    left: set[Def | None] = set()
    while pending:
        later, pending = computed_from(pending, barred), []
        if _is_differentiated(later):
            return True
        exits = {enclosing_def(node) for node in later if isinstance(parent(node), ast.Return)}
        for function in filter(None, exits - left):
            pending += [site.call for site in callers(function).sites]
        left |= exits
    return False


def _is_differentiated(nodes: set[ast.AST]) -> bool:
    return any(backward_calls(nodes)) or any(map(_is_differentiated_by_callee, nodes))


@recursive(empty=False, too_deep=False)
def _is_differentiated_by_callee(given: ast.AST) -> bool:
    """What the callee returns is not followed here, since it leads to other callers too."""
    call = call_given(given)
    taking = (site.parameter_for(given) for site in sites(call)) if call else ()
    reads = [read for it in taking if it for read in local_readers(it, it.arg)]
    return bool(reads) and _is_differentiated(computed_from(reads))


@recursive(empty=False, too_deep=True)
def trains(code: ast.AST) -> bool:
    """Whether a function or a statement can start a backward pass, itself or through calls."""
    calls = calls_under(code)
    return any(map(is_differentiating, calls)) or any(
        trains(site.function) for call in calls for site in sites(call)
    )


def is_without_grad(node: ast.AST) -> bool:
    """Whether the code around a node shows that no graph is recorded there."""
    for above in ancestors(node):
        if isinstance(above, ast.ClassDef):
            return is_autograd_function(above)
        if contexts_of(above) & {*NO_GRAPH, "set_grad_enabled"}:
            return True
    return False


def contexts_of(node: ast.AST) -> set[str | None]:
    """The names of a function's decorators, or of what a `with` statement enters."""
    contexts = node.decorator_list if isinstance(node, Def) else []
    if isinstance(node, ast.With):
        contexts = [item.context_expr for item in node.items]
    return {last_name(without_call(context)) for context in contexts}
