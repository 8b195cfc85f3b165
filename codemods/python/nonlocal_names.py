"""Reach attributes called `nonlocal` by their name.

Python 3 reserves `nonlocal`, so a layer of that name stops the whole file from parsing. The layer
keeps its name, since checkpoints have it in their keys.

```diff
-        self.nonlocal = nn.Linear(2, 2)
+        setattr(self, "nonlocal", nn.Linear(2, 2))
```

Variables and parameters of that name become `non_local`. A file with a method of that name, or
with an assignment to several targets, stays and is listed as skipped.
"""

from collections.abc import Iterator

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair, usual_quote
from torchmigrate.sources.splices import Splice

from ._tokens import Statement, statements, word_at

codemod = Codemod(__name__, __doc__, Effect.CRASH)

WORD = "nonlocal"


@codemod.on_unparsable_text
def nonlocal_names(text: str) -> list[Repair]:
    return [
        Repair(token.start, token.end, f"`{WORD}` is a reserved word", splices)
        for statement in (statements(text) if WORD in text else ())
        for at, token in enumerate(statement)
        if token.text == WORD and (splices := list(_respelled(statement, at, usual_quote(text))))
    ]


def _respelled(statement: Statement, at: int, quote: str) -> Iterator[Splice]:
    token, first = statement[at], at
    while word_at(statement, first - 1) == "." and statement[first - 2].kind == "name":
        first -= 2
    if word_at(statement, first - 1) in (".", "def", "class"):
        return
    if first == at:
        if at or not word_at(statement, 1).isidentifier():
            yield Splice(token.start, token.end, "non_local")
        return
    start, dot, name = statement[first].start, statement[at - 1].start, f"{quote}{WORD}{quote}"
    value = statement[at + 2 :]
    if first or word_at(statement, at + 1) != "=":
        yield Splice(start, start, "getattr(")
        yield Splice(dot, token.end, f", {name})")
    elif value and not any(each.text in ("=", ",") for each in value if not each.depth):
        yield Splice(start, start, "setattr(")
        yield Splice(dot, value[0].start, f", {name}, ")
        yield Splice(value[-1].end, value[-1].end, ")")
