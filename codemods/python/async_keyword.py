"""Rename `async` arguments to `non_blocking`.

`async` has been a reserved word since Python 3.7, so `x.cuda(async=True)` stops the whole file
from parsing. PyTorch calls the argument `non_blocking`.

```diff
-images = images.cuda(async=True)
+images = images.cuda(non_blocking=True)
```

The project's own parameters and variables called `async` get the same name, so that they still
match their callers. `args.async`, whose name may come from a string, is read with `getattr`.
"""

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair, usual_quote
from torchmigrate.sources.splices import Splice

from ._tokens import Statement, statements, word_at

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_unparsable_text
def async_names(text: str) -> list[Repair]:
    return [
        Repair(token.start, token.end, "`async` is a reserved word", _renamed(statement, at, text))
        for statement in (statements(text) if "async" in text else ())
        for at, token in enumerate(statement)
        if token.text == "async" and word_at(statement, at + 1) not in ("def", "for", "with")
    ]


def _renamed(statement: Statement, at: int, text: str) -> list[Splice]:
    token = statement[at]
    is_option = "--async" in text and word_at(statement, at - 1) == "."
    if is_option and word_at(statement, at - 2) != "self" and word_at(statement, at - 3) != ".":
        quote, owner = usual_quote(text), statement[at - 2]
        if word_at(statement, at + 1) != "=":
            read = f"getattr({owner.text}, {quote}async{quote})"
            return [Splice(owner.start, token.end, read)]
    return [Splice(token.start, token.end, "non_blocking")]
