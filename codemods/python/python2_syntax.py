"""Replace the syntax that only Python 2 had.

The old forms of `except`, `raise` and `exec`, backticks, `<>`, octal and long literals, `ur`
strings, a backslash before a plain `U` as in a Windows path, and a bare tuple in a comprehension
are all syntax errors in Python 3.

```diff
-except ValueError, error:
+except ValueError as error:
```

`raise` with a third value, the traceback, becomes `with_traceback`.
"""

import re
from collections.abc import Iterator

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair
from torchmigrate.sources.splices import Splice

from ._tokens import Statement, Token, closing, split_at_commas, statements

codemod = Codemod(__name__, __doc__, Effect.CRASH)

# Any escape, so that a doubled backslash is passed over. The group is one that Python 3 refuses.
_ESCAPE = re.compile(r"\\(?:(u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8})|N(?!\{))|.)", re.S)


@codemod.on_unparsable_text
def old_syntax(text: str) -> list[Repair]:
    found = []
    for statement in statements(text):
        word = statement[0].text
        if word in STATEMENTS and (splices := STATEMENTS[word](statement)):
            message = f"Python 3 does not have this form of `{word}`"
            found.append(Repair(statement[0].start, statement[-1].end, message, splices))
        for splices in _bare_tuples(statement):
            message = "a comprehension's tuple needs brackets in Python 3"
            found.append(Repair(splices[0].start, splices[1].end, message, splices))
        for splice in _literals(statement):
            message = f"Python 3 does not have `{text[splice.start : splice.end][:20]}`"
            found.append(Repair(splice.start, splice.end, message, [splice]))
    return found


def _between(before: Token, after: Token, text: str) -> Splice:
    return Splice(before.end, after.start, text)


def _except(statement: Statement) -> list[Splice]:
    parts = split_at_commas(statement)
    if len(parts) != 2 or len(parts[1]) != 2 or parts[1][0].text[0].isupper():
        return []  # Python 3.14 reads `except A, B:` as two classes.
    return [_between(parts[0][-1], parts[1][0], " as ")]


def _raise(statement: Statement) -> list[Splice]:
    parts = split_at_commas(statement)
    if len(parts) not in (2, 3) or not all(parts):
        return []
    error, value, end = parts[0], parts[1], statement[-1].end
    is_bracketed = value[0].text == "(" and closing(value, 0) == len(value) - 1
    opening, closer = ("", "") if is_bracketed else ("(", ")")
    splices = [_between(error[-1], value[0], opening)]
    if len(parts) == 2:
        return [*splices, Splice(end, end, closer)]
    traceback = _between(value[-1], parts[2][0], f"{closer}.with_traceback(")
    return [*splices, traceback, Splice(end, end, ")")]


def _exec(statement: Statement) -> list[Splice]:
    scope = [at for at, token in enumerate(statement) if token.text == "in" and not token.depth]
    if len(statement) < 2 or (statement[1].kind == "operator" and not scope):
        return []
    joins = [
        _between(statement[at - 1], token, ", ")
        for at in scope[:1]
        for token in statement[at + 1 : at + 2]
    ]
    end = statement[-1].end
    return [_between(statement[0], statement[1], "("), *joins, Splice(end, end, ")")]


STATEMENTS = {"except": _except, "raise": _raise, "exec": _exec}


def _bare_tuples(statement: Statement) -> Iterator[list[Splice]]:
    """As in `[x for x in 1, 2]`."""
    for at, token in enumerate(statement):
        if token.text != "[" or not (end := closing(statement, at)):
            continue
        own = [n for n in range(at, end) if statement[n].depth == token.depth + 1]
        clauses = [n for n in own if statement[n].text in ("for", "in", "if")]
        for before, start, stop in zip(clauses, clauses[1:], [*clauses[2:], end], strict=False):
            is_source = (statement[before].text, statement[start].text) == ("for", "in")
            if is_source and any(statement[n].text == "," for n in own if start < n < stop):
                first, last = statement[start + 1].start, statement[stop - 1].end
                yield [Splice(first, first, "("), Splice(last, last, ")")]


def _literals(statement: Statement) -> Iterator[Splice]:
    in_backticks = False
    for kind, text, start, end, _ in statement:
        new = text
        if text == "`":
            in_backticks = not in_backticks
            new = "repr(" if in_backticks else ")"
        elif text == "<>":
            new = "!="
        elif kind == "number":
            new = re.sub(r"^0+(?=[1-7][0-7]*$)", "0o", text.rstrip("lL"))
        elif kind == "string" and text[:2].lower() == "ur":
            new, end = "", start + 1
        elif kind == "string" and text[0] in "'\"":
            new = _ESCAPE.sub(lambda found: "\\" * bool(found[1]) + found[0], text)
        if new != text:
            yield Splice(start, end, new)
