"""Turn print statements into calls.

Python 3 has no `print` statement, so a file that holds one does not parse at all.

```diff
-print 'epoch', epoch,
-print >>sys.stderr, 'warning'
+print('epoch', epoch, end=' ')
+print('warning', file=sys.stderr)
```

`print(a, b)` stays: it printed a tuple on Python 2, but its author meant what it does today.
"""

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair, usual_quote

from ._print import as_call
from ._tokens import Statement, starting_with

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_unparsable_text
def print_statements(text: str) -> list[Repair]:
    if "print_function" in text:
        return []
    quote = usual_quote(text)
    return [
        Repair(statement[0].start, statement[-1].end, "Python 3 has no print statement", splices)
        for statement in starting_with(text, "print")
        if (splices := as_call(statement, quote)) and not _are_calls(statement)
    ]


def _are_calls(statement: Statement) -> bool:
    """`print(a), print(b)` is Python 3."""
    return any(token.text == "print" for token in statement[1:])
