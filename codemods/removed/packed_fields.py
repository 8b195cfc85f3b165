"""Take only the first two fields of a `PackedSequence`.

It was a pair of data and batch sizes. PyTorch 1.1 added two fields for the sort order, so
unpacking it into two names fails.

```diff
-scores, _ = pack_padded_sequence(padded, lengths)
+scores, _ = pack_padded_sequence(padded, lengths)[:2]
```

It is recognised where it is seen to be made, also as a recurrent layer's output, or is tested for
with `isinstance`.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import assigned
from torchmigrate.analysis.library.functional import PACKED
from torchmigrate.analysis.names import references_in
from torchmigrate.analysis.syntax import (
    call_given,
    enclosing,
    enclosing_def,
    is_read,
    last_name,
    parent,
    same_code,
    source_of,
)
from torchmigrate.analysis.values import value_of_parts
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace
from torchmigrate.sources.project import Project

MAKERS = ("pack_padded_sequence", "pack_sequence", "PackedSequence")


def packs_sequences(project: Project) -> bool:
    return project.written_before("2.0") is not False and any(map(project.mentioning, MAKERS))


codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=packs_sequences)


@codemod.on_node(ast.Tuple)
def pair(target: ast.Tuple) -> Outcomes:
    if is_read(target) or len(target.elts) != 2 or ast.Starred in map(type, target.elts):
        return
    statement = parent(target)
    value = statement.value if isinstance(statement, ast.Assign) else None
    if isinstance(value, ast.Tuple) or isinstance(getattr(value, "slice", None), ast.Slice):
        return
    is_tested = value and any(same_code(value, tested) for tested in _tested_near(target))
    if not is_tested and not value_of_parts(assigned(target)) >= PACKED:
        return
    if value and isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        edit = replace(value, "{packed}[:2]", packed=value)
    else:
        edit = replace(target, "({names}, *_)", names=target.elts)
    yield Fix(target, "a `PackedSequence` has four fields", edit)


def _tested_near(target: ast.Tuple) -> Iterator[ast.expr]:
    """What the function tests for being packed, if the unpacking depends on some test."""
    for mention in references_in(source_of(target), "torch.nn.utils.rnn.PackedSequence"):
        test = call_given(mention)
        is_near = enclosing(target, ast.If) and enclosing_def(mention) is enclosing_def(target)
        if test and is_near and last_name(test.func) == "isinstance":
            yield test.args[0]
