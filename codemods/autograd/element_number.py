"""Keep single elements of tensors being Python numbers.

Before PyTorch 0.4, one element of a tensor outside autograd was a Python number. Today it is a
tensor, which is not found among a dictionary's keys, prints as `tensor(3)` and changes with the
tensor that it came from.

```diff
-first = tokens.data[1]
+first = tokens.data[1].item()
-    return vocabulary[ni]
+    return vocabulary[int(ni)]
```

Elements of `.data` change where their rank is known, unless they are then used as tensors. Other
elements change only where they are looked up in a dictionary, collected in a container, overwritten
while still in use, or added to a counter whose earlier values are kept.
"""

import ast

from torchmigrate.analysis.flow import assigned, consumers, origins, producers, trace_forward
from torchmigrate.analysis.kinds import UNKNOWN, Items, Scalar, Tensor, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.parts import Path
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import (
    call_given,
    enclosing_def,
    is_read,
    last_name,
    literal,
    method_name,
    own_nodes,
    parent,
    project_of,
    receiver,
    text_of,
)
from torchmigrate.analysis.tensors.plain import needs_tensor, was_made_plain, was_plain_tensor
from torchmigrate.analysis.values import is_tensor, value_of, value_of_parts
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace, replace_statement

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    applies=lambda project: bool(project.written_before("0.4")),
)

MESSAGE = "an element of a tensor is now a tensor, not a Python number"
JOINS = ("cat", "stack", "Tensor")
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-"}


@codemod.on_node(ast.Subscript)
def element(node: ast.Subscript) -> Outcomes:
    if _gave_number(node) and not _is_only_tested(node):
        yield Fix(node, MESSAGE, replace(node, "{element}.item()", element=node))
    if isinstance(node.slice, ast.Name | ast.Subscript | ast.Tuple):
        yield from _looked_up(node.slice, node.value)


@codemod.on_node(ast.Compare)
def member(test: ast.Compare) -> Outcomes:
    if isinstance(test.ops[0], ast.In | ast.NotIn):
        yield from _looked_up(test.left, test.comparators[0])


@codemod.on_method("get", "setdefault", "add")
def by_method(call: ast.Call) -> Outcomes:
    if call.args:
        yield from _looked_up(call.args[0], receiver(call))


@codemod.on_call("builtins.set", "collections.Counter")
def distinct(call: ast.Call) -> Outcomes:
    if len(call.args) != 1:
        return
    if is_tensor(whole := call.args[0]) and rank_of(value_of(whole)) in (1, None):
        yield Fix(call, MESSAGE, replace(whole, "{whole}.tolist()", whole=whole))
    elif isinstance(whole, ast.ListComp | ast.GeneratorExp):
        yield from _hashed(whole.elt)


@codemod.on_node(ast.SetComp, ast.DictComp)
def gathered(table: ast.SetComp | ast.DictComp) -> Outcomes:
    yield from _hashed(table.key if isinstance(table, ast.DictComp) else table.elt)


@codemod.on_node(ast.AugAssign)
def counter(update: ast.AugAssign) -> Outcomes:
    """A number that becomes a tensor is updated in place, also where it has been kept."""
    variable, sign = update.target, SIGNS.get(type(update.op))
    if not sign or not isinstance(variable, ast.Name) or isinstance(update.value, ast.Constant):
        return
    is_kept = any(map(_is_kept, local_readers(variable, variable.id)))
    if is_kept and some(value_of(variable), Scalar) and _is_element(update.value):
        template = f"{{name}} = {{name}} {sign} {{step}}"
        edit = replace_statement(update, template, name=variable.id, step=update.value)
        yield Fix(update, MESSAGE, edit)


def _is_kept(read: ast.AST) -> bool:
    above = parent(read)
    if isinstance(above, ast.Tuple | ast.List):
        return _is_kept(above)
    return isinstance(above, ast.Assign | ast.Dict) or method_name(above) in ("append", "insert")


def _gave_number(node: ast.AST) -> bool:
    if not isinstance(node, ast.Subscript) or not is_read(node):
        return False
    results, wholes = only(value_of(node), Tensor), only(value_of(node.value), Tensor)
    if not results or not wholes:
        return False
    if all(kind.rank == 0 for kind in results) and all(kind.rank for kind in wholes):
        was_number = was_plain_tensor(node.value) or (
            (_is_collected(node) or _overwrites(node)) and was_made_plain(node.value)
        )
    else:
        # A row would have changed with its tensor then too, and so have been of no use.
        was_number = (
            not any(kind.rank for kind in results)
            and any(only(value_of_parts(assigned(each)), Scalar) for each in _overwrites(node))
            and _is_collected(node)
        )
    return bool(was_number) and not any(map(needs_tensor, consumers(node)))


def _is_only_tested(node: ast.AST) -> bool:
    test = parent(node)
    if not isinstance(test, ast.Compare) or isinstance(test.ops[0], ast.In | ast.NotIn):
        return False
    while isinstance(parent(test), ast.BoolOp):
        test = parent(test)
    return getattr(parent(test), "test", None) is test


def _is_collected(node: ast.AST) -> bool:
    """Whether it ends up in a list or dictionary of which no tensor is made."""
    trail = [part for part in trace_forward(node) if part.node]
    takers = [call_given(part.node) for part in trail if part.node and part.path]
    if any(call and (last_name(call.func) or "").endswith(JOINS) for call in takers):
        return False
    holders = [parent(part.node) for part in trail if part.node and not part.path]
    return any(isinstance(each, ast.Dict) or method_name(each) == "append" for each in holders)


def _overwrites(node: ast.Subscript) -> list[ast.Subscript]:
    """The assignments to the same place that follow while the element is kept."""
    function = enclosing_def(node) if _is_kept(node) else None
    return [
        each
        for each in (own_nodes(function) if function else ())
        if isinstance(each, ast.Subscript) and not is_read(each) and each.lineno >= node.lineno
        if text_of(each) == text_of(node)
    ]


def _looked_up(key: ast.expr, table: ast.expr) -> Outcomes:
    """A tensor is hashed by its identity, so an element that was just made is never found."""
    if isinstance(key, ast.Tuple):
        if only(value_of(table), Items) and _is_hashed(table):
            yield from _hashed(key)
    elif some(value_of(key), Tensor) and _is_hashed(table):
        yield from _hashed(key)


def _hashed(key: ast.expr) -> Outcomes:
    for part in key.elts if isinstance(key, ast.Tuple) else ():
        yield from _hashed(part)
    kinds = some(value_of(key), Tensor)
    # Unlike `.item()`, `int` also takes a key that is sometimes a number already.
    if kinds and _is_element(key) and all(kind.dtype != "float" for kind in kinds):
        yield Fix(key, MESSAGE, replace(key, "$builtins.int({key})", key=key), effect=Effect.CRASH)


def _is_hashed(table: ast.expr) -> bool:
    """A vocabulary is mostly unpickled, so then its class's attribute of that name has to tell."""
    value = value_of(table)
    if value == UNKNOWN and isinstance(table, ast.Attribute):
        namesakes = project_of(table).attributes_named(table.attr)
        stored = [part for each in namesakes if not is_read(each) for part in assigned(each)]
        value = value_of_parts(stored)
        return bool(only(value, Items)) and {each.type for each in some(value, Items)} == {"dict"}
    return any(each.type in ("dict", "set") for each in some(value, Items))


def _is_within_tensor(node: ast.AST, path: Path = ()) -> bool:
    return any(way and some(value_of(maker), Tensor) for maker, way in producers(node, path))


def _is_element(key: ast.AST, steps: int = 6) -> bool:
    """Whether it can come from indexing or iterating over a tensor, and is not mended there."""
    if isinstance(key, ast.Subscript) and some(value_of(key.value), Tensor):
        is_loss = last_name(key.value) == "data" and literal(key.slice) == 0  # `scalar-index`
        return not is_loss and not _gave_number(key)
    if isinstance(key, ast.Subscript):
        return _is_within_tensor(key)
    return steps > 0 and any(
        _is_within_tensor(maker, path) if path else _is_element(maker, steps - 1)
        for maker, path in origins(key) or ()
        if maker and not (path and path[0] is not None)
    )
