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
while still in use, or added to a counter whose earlier values are kept. A vector becomes a list
where its elements are printed or collected, and is shuffled through its array.
"""

import ast

from torchmigrate.analysis.flow import (
    assigned,
    consumers,
    origins,
    producers,
    reads_of,
    trace_forward,
)
from torchmigrate.analysis.kinds import UNKNOWN, Items, Scalar, Tensor, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Path
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    comma_separated,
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
from torchmigrate.analysis.tensors.plain import (
    REDUCTIONS,
    is_listed_with_plain,
    needs_number,
    needs_tensor,
    was_made_plain,
    was_plain_tensor,
)
from torchmigrate.analysis.tensors.usage import later_uses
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
JOINS = ("cat", "stack")
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-"}


@codemod.on_node(ast.Subscript)
def element(node: ast.Subscript) -> Outcomes:
    if _gave_number(node) and not _is_only_tested(node):
        yield Fix(node, MESSAGE, replace(node, "{element}.item()", element=node))
    if isinstance(node.slice, ast.Name | ast.Subscript | ast.Tuple | ast.BinOp | ast.Call):
        yield from _looked_up(node.slice, node.value)


@codemod.on_node(ast.Compare)
def member(test: ast.Compare) -> Outcomes:
    if isinstance(test.ops[0], ast.In | ast.NotIn):
        yield from _looked_up(test.left, test.comparators[0])


@codemod.on_method("get", "setdefault", "add", "pop")
def by_method(call: ast.Call) -> Outcomes:
    if call.args:
        yield from _looked_up(call.args[0], receiver(call))


@codemod.on_call("builtins.set", "collections.Counter")
def distinct(call: ast.Call) -> Outcomes:
    if len(call.args) != 1:
        return
    if is_tensor(whole := call.args[0]) and rank_of(value_of(whole)) in (1, None):
        yield _listed(whole)
    elif isinstance(whole, ast.ListComp | ast.GeneratorExp):
        yield from _hashed(whole.elt)


@codemod.on_node(ast.SetComp, ast.DictComp)
def gathered(table: ast.SetComp | ast.DictComp) -> Outcomes:
    yield from _hashed(table.key if isinstance(table, ast.DictComp) else table.elt)


@codemod.on_node(ast.For, ast.comprehension)
def loop(header: ast.For | ast.comprehension) -> Outcomes:
    pairs = [(header.target, header.iter)]
    if isinstance(header.iter, ast.Call) and isinstance(header.target, ast.Tuple):
        name, given = qualified_name(header.iter.func), header.iter.args
        if name in ("builtins.zip", "builtins.enumerate"):
            targets = header.target.elts[name == "builtins.enumerate" :]
            pairs = [*zip(targets, given, strict=False)]
    for target, whole in pairs:
        if isinstance(target, ast.Name) and _held_numbers(whole):
            reads = reads_of(target)
            uses = [use for read in reads for use in consumers(read)]
            is_listed = any(getattr(parent(read), "elt", None) is read for read in reads)
            is_listed = is_listed and not _is_joined(parent(header))
            if (is_listed or any(map(_shows, reads))) and not any(map(_is_used_as_tensor, uses)):
                yield _listed(whole)


@codemod.on_method("extend", "update")
@codemod.on_call(*(f"builtins.{name}" for name in ("list", "tuple", "sorted", "frozenset", "map")))
def unpacked(call: ast.Call) -> Outcomes:
    whole = argument(call, last_name(call.func) == "map")
    if not whole or not _held_numbers(whole):
        return
    if method_name(call) and not only(value_of(receiver(call)), Items):
        return
    is_text = last_name(call.func) != "map" or last_name(call.args[0]) in ("str", "get")
    if is_text and not _is_joined(whole, (None,)):
        yield _listed(whole, call if last_name(call.func) == "list" else None)


@codemod.on_call("random.shuffle", "numpy.random.shuffle")
def shuffled(call: ast.Call) -> Outcomes:
    """A swap of two elements now copies one over the other."""
    if call.args and is_tensor(whole := call.args[0]) and rank_of(value_of(whole)) in (1, None):
        yield Fix(call, MESSAGE, replace(whole, "{whole}.numpy()", whole=whole))


def _held_numbers(whole: ast.expr) -> bool:
    is_vector = is_tensor(whole) and {kind.rank for kind in some(value_of(whole), Tensor)} == {1}
    return is_vector and (was_plain_tensor(whole) or was_made_plain(whole))


def _is_used_as_tensor(use: ast.AST) -> bool:
    call = call_given(use)
    return needs_tensor(use) and not (call and last_name(call.func) in ("int", "float"))


def _listed(whole: ast.expr, place: ast.expr | None = None) -> Fix:
    return Fix(whole, MESSAGE, replace(place or whole, "{whole}.tolist()", whole=whole))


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
    if any(
        isinstance(it, ast.Slice) or type(literal(it)) is str for it in comma_separated(node.slice)
    ):
        return False
    results, wholes = only(value_of(node), Tensor), only(value_of(node.value), Tensor)
    if not results or not wholes:
        return False
    if _is_token_of_step(node):
        was_number: object = True
    elif all(kind.rank == 0 for kind in results) and all(kind.rank for kind in wholes):
        was_number = was_plain_tensor(node.value) or (
            (_shows(node) or _overwrites(node)) and was_made_plain(node.value)
        )
    else:
        # A row would have changed with its tensor then too, and so have been of no use.
        was_number = (
            not any(kind.rank for kind in results)
            and any(only(value_of_parts(assigned(each)), Scalar) for each in _overwrites(node))
            and _is_collected(node)
        )
    return bool(was_number) and not any(map(needs_tensor, consumers(node)))


def _is_token_of_step(node: ast.Subscript) -> bool:
    """`hypothesis.append(tokens[step][beam])`, where little is seen of the later steps."""
    wholes, index = only(value_of(node.value), Tensor), value_of(node.slice)
    if {(kind.dtype, kind.rank) for kind in wholes} - {("int", None)} != {("int", 1)}:
        return False
    ranks = {rank_of(frozenset([kind])) for kind in index}
    return ranks - {None} == {0} and is_listed_with_plain(node.value) and _is_collected(node)


def _shows(node: ast.AST) -> bool:
    """Whether it matters that this is a number. `n += 1` would change the tensor."""
    uses = consumers(node)
    is_updated = any(getattr(parent(use), "target", None) is use for use in uses)
    return (
        is_updated
        or _is_collected(node)
        or any(map(needs_number, later_uses(node, arithmetic=True)))
    )


def _is_only_tested(node: ast.AST) -> bool:
    test = parent(node)
    if not isinstance(test, ast.Compare) or isinstance(test.ops[0], ast.In | ast.NotIn):
        return False
    while isinstance(parent(test), ast.BoolOp):
        test = parent(test)
    return getattr(parent(test), "test", None) is test


def _is_collected(node: ast.AST) -> bool:
    """Whether it ends up in a list or dictionary of which no tensor is made."""
    holders = map(parent, consumers(node))
    is_held = any(isinstance(each, ast.Dict) or method_name(each) == "append" for each in holders)
    return is_held and not _is_joined(node)


def _is_joined(node: ast.AST, path: Path = ()) -> bool:
    takers = [call_given(part.node) for part in trace_forward(node, path) if part.node]
    return any(call and (last_name(call.func) or "").endswith(JOINS) for call in takers)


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
    is_computed = isinstance(key, ast.BinOp) or method_name(key) in REDUCTIONS
    is_new = {kind.rank for kind in kinds} == {0} if is_computed else kinds and _is_element(key)
    # Unlike `.item()`, `int` also takes a key that is sometimes a number already.
    if is_new and all(kind.dtype != "float" for kind in kinds):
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
