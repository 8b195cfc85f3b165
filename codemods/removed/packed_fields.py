"""Take only the first two fields of a `PackedSequence`.

It was a pair of data and batch sizes. PyTorch 1.1 added two fields for the sort order, so
unpacking it into two names fails.

```diff
-scores, _ = pack_padded_sequence(padded, lengths)
+scores, _ = pack_padded_sequence(padded, lengths)[:2]
```

It is recognised where it is seen to be made, also as a recurrent layer's output, is tested for with
`isinstance`, or gives its batch sizes to a new one.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.conditions import negated
from torchmigrate.analysis.flow import assigned, trace_forward
from torchmigrate.analysis.kinds import Items, some
from torchmigrate.analysis.library.functional import PACKED
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    enclosing,
    enclosing_def,
    last_name,
    own_nodes,
    parent,
    same_code,
)
from torchmigrate.analysis.values import value_of_parts
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

CLASS = "torch.nn.utils.rnn.PackedSequence"
MAKERS = (CLASS, "torch.nn.utils.rnn.pack_padded_sequence", "torch.nn.utils.rnn.pack_sequence")
MESSAGE = "a `PackedSequence` has four fields"


@codemod.on_call(*MAKERS)
def made(call: ast.Call) -> Outcomes:
    for node, path in _holders(call):
        above = parent(node) if node else None
        if isinstance(above, ast.Assign) and above.value is node:
            targets = above.targets
        elif isinstance(above, ast.For | ast.comprehension) and above.iter is node and path:
            targets, path = [above.target], path[1:]
        else:
            continue
        for pair in (pair for target in targets for pair in _pairs(target, path)):
            value = value_of_parts(assigned(pair))
            if value >= PACKED and not some(value, Items):
                yield _first_two(pair)


def _holders(maker: ast.Call) -> list[Part]:
    """Where the sequence goes, also through the layers that give a packed output for it."""
    found = dict.fromkeys(trace_forward(maker))
    pending = list(found)
    for node, path in pending:
        layer = call_given(node) if node and not path else None
        if layer and not sites(layer) and value_of_parts([Part(layer, (0,))]) >= PACKED:
            later = [part for part in trace_forward(layer, (0,)) if part not in found]
            found.update(dict.fromkeys(later))
            pending += later
    return pending


def _pairs(target: ast.expr, path: Path) -> Iterator[ast.Tuple]:
    if not isinstance(target, ast.Tuple) or ast.Starred in map(type, target.elts):
        return
    if not path and len(target.elts) == 2:
        yield target
    for index, element in enumerate(target.elts):
        if path and path[0] in (None, index):
            yield from _pairs(element, path[1:])


@codemod.on_reference(CLASS)
def tested(mention: ast.expr) -> Outcomes:
    test, function = call_given(mention), enclosing_def(mention)
    if call_of(mention) or not test or not function or last_name(test.func) != "isinstance":
        return
    for node in own_nodes(function):
        if not isinstance(node, ast.Assign) or not same_code(node.value, test.args[0]):
            continue
        choice = enclosing(node, ast.If)
        if choice and not (negated(parent(test)) and node in choice.body):
            yield from map(_first_two, _pairs(node.targets[0], ()))


@codemod.on_call(CLASS)
def rebuilt(call: ast.Call) -> Outcomes:
    """`data, sizes = sequence`, whose `sizes` go into a new one."""
    sizes = argument(call, 1, "batch_sizes")
    for binding in definitions(sizes) if isinstance(sizes, ast.Name) else ():
        pair = parent(binding)
        source = getattr(parent(pair), "value", None)
        if isinstance(pair, ast.Tuple) and pair.elts[1:] == [binding] and type(source) is ast.Name:
            yield _first_two(pair)


def _first_two(pair: ast.Tuple) -> Fix:
    statement = parent(pair)
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        return Fix(pair, MESSAGE, replace(statement.value, "{it}[:2]", it=statement.value))
    return Fix(pair, MESSAGE, replace(pair, "({names}, *_)", names=pair.elts))
