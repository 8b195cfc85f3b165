"""Keep in-place edits of views working.

Autograd now refuses two edits that it used to allow: writing into a part of a weight, and changing
one of the pieces that `chunk`, `split`, `unbind` or iterating over a tensor gave.

```diff
-embedding.weight[0] = 0
+embedding.weight.data[0] = 0
-    keep, write = gates.chunk(2, 1)
+    keep, write = gates.unsafe_chunk(2, 1)
```

`unsafe_chunk` and `unsafe_split` are PyTorch's names for the old behaviour; `unbind` has none, so a
helper selects each piece. A loop or an unpacking changes only if the tensor is a module's input or
was computed with weights. Code under `no_grad` stays. An edited weight used to stop being a leaf,
so that no backward pass could reach it; now it keeps training.
"""

import ast
import re
from collections.abc import Sequence

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.devices.placed import Trail, reaches
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.flow import destinations, trace
from torchmigrate.analysis.kinds import Items, Scalar, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    enclosing_def,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_name,
    nodes_under,
    parameters,
    parent,
    receiver,
    source_of,
    statement_of,
    text_of,
)
from torchmigrate.analysis.tensors.gradients import cuts_history, is_without_grad
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.tensors.memory import (
    is_edited_in_graph,
    is_written_to,
)
from torchmigrate.analysis.tensors.operations import VIEWS, operation
from torchmigrate.analysis.values import is_tensor, scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, change_call, rename_attribute, replace
from torchmigrate.sources.source import Source

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="1.7",
    applies=lambda project: project.may_predate("1.7"),
)

MAKES_WEIGHT = re.compile(r"Parameter|parameters|requires_grad|weight|bias")
EDITABLE_PIECES = Helper(
    "editable_unbind",
    '''
def editable_unbind(tensor, dim=0):
    """Like `torch.unbind`, but autograd allows these views to be changed in place."""
    return tuple(tensor.select(dim, index) for index in range(tensor.size(dim)))
''',
)


def _records_graph(node: ast.AST) -> bool:
    function = enclosing_def(node)
    calls = [site.call for site in callers(function).sites] if function else []
    return not is_without_grad(node) and not (calls and all(map(is_without_grad, calls)))


@codemod.on_node(ast.Subscript)
@codemod.on_method(*VIEWS)
def part_of_weight(part: ast.Subscript | ast.Call) -> Outcomes:
    whole = part.value if isinstance(part, ast.Subscript) else receiver(part)
    if not isinstance(whole, ast.Name | ast.Attribute):
        return
    is_direct = is_written_to(part) or type(getattr(part, "ctx", None)) is ast.Store
    if not (is_direct or isinstance(parent(part), ast.Assign)) or not _is_named_like_weight(whole):
        return
    if not (is_direct or _is_edited_by_name(part)):
        return
    if not only(value_of(whole), Tensor) and last_name(whole) not in ("weight", "bias"):
        return  # It may be a list of weights.
    if (verdicts := weight_verdicts(whole)) and all(verdicts) and _records_graph(part):
        message = "a part of a leaf that requires a gradient can no longer be edited in place"
        yield Fix(part, message, replace(whole, "{weight}.data", weight=whole))


def _is_edited_by_name(part: ast.Subscript | ast.Call) -> bool:
    """As in `rows = layer.bias.view(3, -1)`, then `rows[:, 4] += 1`. An index may make a copy."""
    variable = getattr(parent(part), "targets", [None])[0]
    if not isinstance(part, ast.Call) or not isinstance(variable, ast.Name):
        return False
    return any(map(is_written_to, local_readers(variable, variable.id)))


def _is_named_like_weight(whole: ast.Name | ast.Attribute) -> bool:
    """A cheap first test: a layer's own weight, or a name or parameter that this file gives one."""
    name = str(last_name(whole))
    if name.startswith(("weight", "bias")):
        return True
    source, function = source_of(whole), enclosing_def(whole)
    is_parameter = function and any(name == each.arg for each in parameters(function))
    uses = source.index.mentions(function.name) if function and is_parameter else ()
    return _is_given_weight(source, name) or any(map(_speaks_of_weights, uses))


@memo
def _is_given_weight(source: Source, name: str) -> bool:
    stores = (each for each in source.index.mentions(name) if not is_read(each))
    return any(map(_speaks_of_weights, stores))


@memo
def _speaks_of_weights(mention: ast.AST) -> bool:
    return bool(MAKES_WEIGHT.search(text_of(statement_of(mention)).partition(":\n")[0]))


@codemod.on_attribute("chunk", "split")
def pieces(function: ast.Attribute) -> Outcomes:
    done = operation(call) if (call := call_of(function)) and _may_take_sizes(call) else None
    if done is None or not any(map(is_edited_in_graph, _uses_of_pieces(done.call))):
        return
    name, renamed = f"unsafe_{done.name}", {}
    if done.name == "split":
        sizes = value_of(done.argument(0, "split_size", "split_size_or_sections"))
        if only(sizes, Items) and done.call.args[done.is_function :]:
            name += "_with_sizes"
        elif only(sizes, Scalar):
            renamed = {"split_size_or_sections": "split_size"}
        else:
            return
    is_sized = done.name == "chunk" or scalar_types(done.argument(0)) == {"int"}
    is_of_tensor = done.is_function or is_sized or some(value_of(done.subject), Tensor)
    if is_of_tensor and not cuts_history(done.subject) and _records_graph(done.call):
        edits = [rename_attribute(function, name)]
        if any(given.arg in renamed for given in done.call.keywords):
            edits.append(change_call(done.call, rename=renamed))
        yield Fix(
            done.call, f"the pieces of `{done.name}` can no longer be edited in place", *edits
        )


@codemod.on_method("unbind")
@codemod.on_call("torch.unbind")
def unbound(call: ast.Call) -> Outcomes:
    if (done := operation(call)) and _has_edited_pieces(call, done.subject):
        given = [done.subject, *filter(None, [done.argument(0, "dim")])]
        yield _selected(call, given)


@codemod.on_node(ast.For, ast.Assign)
def iterated(statement: ast.For | ast.Assign) -> Outcomes:
    if isinstance(statement, ast.For):
        target, given = statement.target, statement.iter
    elif isinstance(target := statement.targets[0], ast.Tuple | ast.List):
        given = statement.value
    else:
        return
    names = (node.id for node in nodes_under(target) if isinstance(node, ast.Name))
    if not any(_is_ever_edited(source_of(statement), name) for name in names):
        return
    is_wrapped = isinstance(given, ast.Call) and last_name(given.func) in ("zip", "enumerate")
    for whole in given.args if is_wrapped and isinstance(given, ast.Call) else [given]:
        is_in_model = is_tensor(whole) and reaches(Trail(whole), Where.WEIGHTS | Where.INPUT)
        if is_in_model and _has_edited_pieces(whole, whole):
            yield _selected(whole, [whole])


@memo
def _is_ever_edited(source: Source, name: str) -> bool:
    return any(map(is_written_to, source.index.mentions(name)))


def _has_edited_pieces(pieces: ast.expr, whole: ast.expr) -> bool:
    is_edited = any(map(is_edited_in_graph, _uses_of_pieces(pieces)))
    return is_edited and not cuts_history(whole) and _records_graph(pieces)


def _selected(pieces: ast.expr, given: list[ast.expr]) -> Fix:
    edit = replace(pieces, "{select}({given})", select=EDITABLE_PIECES, given=given)
    return Fix(pieces, "the rows of a tensor can no longer be edited in place", edit)


def _may_take_sizes(call: ast.Call) -> bool:
    """A cheap first test, which most splitting of text fails."""
    return bool(call.args or call.keywords) and type(literal(argument(call, 0))) is not str


def _uses_of_pieces(pieces: ast.expr) -> list[ast.AST]:
    """Also of their views, and of the list where one of its entries is updated."""

    def step(part: Part) -> Sequence[Part]:
        if part.node is None:
            return ()
        view = None if part.path else method_called_on(part.node)
        return [Part(view)] if view and method_name(view) in VIEWS else destinations(part)

    found = trace([Part(pieces, (None,))], step)
    entries = (parent(use) for use, path in found if use and len(path) == 1)
    updated = [entry for entry in entries if getattr(parent(entry), "target", None) is entry]
    return [*updated, *(use for use, path in found if use and not path)]
