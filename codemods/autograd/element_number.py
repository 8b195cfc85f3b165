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
where its elements are printed or collected. Two uses of whole vectors fail for the same reason, and
are mended here too: `set(x)` gets a list, and `random.shuffle(x)` the tensor's array.
"""

import ast

from torchmigrate.analysis.conditions import is_only_tested
from torchmigrate.analysis.flow import (
    consumers,
    reads_of,
)
from torchmigrate.analysis.kinds import Items, Scalar, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import (
    argument,
    last_name,
    method_name,
    parent,
    receiver,
)
from torchmigrate.analysis.tensors.plain import (
    refuses_number,
    was_made_plain,
    was_plain_tensor,
)
from torchmigrate.analysis.values import is_tensor, tensor_ranks, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace, replace_statement

from ._element_keys import hashed, looked_up
from ._elements import MESSAGE, gave_number, is_element, is_joined, is_kept, shows

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    applies=lambda project: bool(project.written_before("0.4")),
)

SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-"}


@codemod.on_node(ast.Subscript)
def element(node: ast.Subscript) -> Outcomes:
    if gave_number(node) and not _is_only_compared(node):
        yield Fix(node, MESSAGE, replace(node, "{element}.item()", element=node))
    if isinstance(node.slice, ast.Name | ast.Subscript | ast.Tuple | ast.BinOp | ast.Call):
        yield from looked_up(node.slice, node.value)


@codemod.on_node(ast.Compare)
def member(test: ast.Compare) -> Outcomes:
    if isinstance(test.ops[0], ast.In | ast.NotIn):
        yield from looked_up(test.left, test.comparators[0])


@codemod.on_method("get", "setdefault", "add", "pop")
def by_method(call: ast.Call) -> Outcomes:
    if call.args:
        yield from looked_up(call.args[0], receiver(call))


@codemod.on_call("builtins.set", "collections.Counter")
def distinct(call: ast.Call) -> Outcomes:
    if len(call.args) != 1:
        return
    if is_tensor(whole := call.args[0]) and rank_of(value_of(whole)) in (1, None):
        yield _listed(whole)
    elif isinstance(whole, ast.ListComp | ast.GeneratorExp):
        yield from hashed(whole.elt)


@codemod.on_node(ast.SetComp, ast.DictComp)
def gathered(table: ast.SetComp | ast.DictComp) -> Outcomes:
    yield from hashed(table.key if isinstance(table, ast.DictComp) else table.elt)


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
            is_listed = is_listed and not is_joined(parent(header))
            if (is_listed or any(map(shows, reads))) and not any(map(refuses_number, uses)):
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
    if is_text and not is_joined(whole, (None,)):
        yield _listed(whole, call if last_name(call.func) == "list" else None)


@codemod.on_call("random.shuffle", "numpy.random.shuffle")
def shuffled(call: ast.Call) -> Outcomes:
    """A swap of two elements now copies one over the other."""
    if call.args and is_tensor(whole := call.args[0]) and rank_of(value_of(whole)) in (1, None):
        yield Fix(call, MESSAGE, replace(whole, "{whole}.numpy()", whole=whole))


def _held_numbers(whole: ast.expr) -> bool:
    is_vector = tensor_ranks(whole) == {1}
    return is_vector and (was_plain_tensor(whole) or was_made_plain(whole))


def _listed(whole: ast.expr, place: ast.expr | None = None) -> Fix:
    return Fix(whole, MESSAGE, replace(place or whole, "{whole}.tolist()", whole=whole))


@codemod.on_node(ast.AugAssign)
def counter(update: ast.AugAssign) -> Outcomes:
    """A number that becomes a tensor is updated in place, also where it has been kept."""
    variable, sign = update.target, SIGNS.get(type(update.op))
    if not sign or not isinstance(variable, ast.Name) or isinstance(update.value, ast.Constant):
        return
    has_history = any(map(is_kept, local_readers(variable, variable.id)))
    if has_history and some(value_of(variable), Scalar) and is_element(update.value):
        template = f"{{name}} = {{name}} {sign} {{step}}"
        edit = replace_statement(update, template, name=variable.id, step=update.value)
        yield Fix(update, MESSAGE, edit)


def _is_only_compared(node: ast.AST) -> bool:
    test = parent(node)
    is_lookup = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In | ast.NotIn)
    return isinstance(test, ast.Compare) and not is_lookup and is_only_tested(test)
