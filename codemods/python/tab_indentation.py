"""Indent with spaces where tabs and spaces are mixed.

Python 2 read a tab as reaching the next multiple of eight columns. Python 3 refuses a file whose
blocks depend on that.

```diff
-	total += step
+        total += step
```

Only files that Python 3 refuses are changed, and never the inside of a string.
"""

import re

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair
from torchmigrate.sources.splices import Splice

from ._tokens import statements

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_unparsable_text
def mixed_indentation(text: str) -> list[Repair]:
    if "\t" not in text:
        return []
    starts = {statement[0].start for statement in statements(text)}
    indents = [line for line in re.finditer(r"^[ \t]*", text, re.MULTILINE) if line.end() in starts]
    culprit = _first_ambiguous(indents)
    if culprit is None:
        return []
    splices = [Splice(*line.span(), line[0].expandtabs(8)) for line in indents if "\t" in line[0]]
    return [Repair(*culprit.span(), "tabs and spaces are mixed in the indentation", splices)]


def _first_ambiguous(indents: list[re.Match[str]]) -> re.Match[str] | None:
    """Python's own test: blocks must nest alike whether a tab is one column wide or eight."""
    open_blocks = [(0, 0)]
    for line in indents:
        wide, narrow = len(line[0].expandtabs(8)), len(line[0])
        while wide < open_blocks[-1][0]:
            open_blocks.pop()
        if wide > open_blocks[-1][0] and narrow > open_blocks[-1][1]:
            open_blocks.append((wide, narrow))
        elif (wide, narrow) != open_blocks[-1]:
            return line
    return None
