"""Unpack tuple parameters inside the function.

Python 2 let a parameter be a tuple that is unpacked on the call. That is a syntax error now.

```diff
-ranked = sorted(counts.items(), key=lambda (word, n): (-n, word))
+ranked = sorted(counts.items(), key=lambda word_n: (-word_n[1], word_n[0]))
```

A `def` gets an assignment as its first statement. Nested tuples are not handled, and leave the
file listed as one that does not parse.
"""

from collections.abc import Iterator

from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.sources.source import Repair
from torchmigrate.sources.splices import Splice

from ._tokens import Statement, closing, statements

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "Python 3 has no tuple parameters"


@codemod.on_unparsable_text
def tuple_parameters(text: str) -> list[Repair]:
    found: list[Repair] = []
    every = statements(text)
    for number, statement in enumerate(every):
        if statement[0].text == "def" and number + 1 < len(every):
            found += _in_def(statement, every[number + 1 : number + 3], text)
        for at, token in enumerate(statement):
            if token.text == "lambda":
                found += _in_lambda(statement[at:])
    return found


def _tuples(header: Statement, depth: int) -> Iterator[tuple[Splice, list[str]]]:
    """Each flat tuple among the parameters, as its replacement and the names in it."""
    for at in range(1, len(header)):
        opens = header[at].text == "(" and header[at].depth == depth
        if opens and header[at - 1].text in ("(", ",", "lambda") and (end := closing(header, at)):
            inside = header[at + 1 : end]
            names = [token.text for token in inside if token.kind == "name"]
            if names and all(token.kind == "name" or token.text == "," for token in inside):
                joined = "_".join(names)
                yield (
                    Splice(header[at].start, header[end].end, joined),
                    names if len(inside) > 1 else [],
                )


def _in_def(header: Statement, body: list[Statement], text: str) -> Iterator[Repair]:
    has_docstring = len(body) > 1 and len(body[0]) == 1 and body[0][0].kind == "string"
    start = body[has_docstring][0].start
    line_break = text.rfind("\n", 0, start)
    indent = text[line_break - (text[line_break - 1] == "\r") : start]
    for parameter, names in _tuples(header, depth=1):
        unpack = f"{', '.join(names)}{',' * (len(names) == 1)} = {parameter.text}"
        first = (
            [Splice(start, start, unpack + ("; " if indent.strip() else indent))] if names else []
        )
        yield Repair(parameter.start, parameter.end, MESSAGE, [parameter, *first])


def _in_lambda(tokens: Statement) -> Iterator[Repair]:
    depth = tokens[0].depth
    outer = [at for at, token in enumerate(tokens) if token.depth <= depth]
    colon = next((at for at in outer if tokens[at].text == ":"), 0)
    ends = (
        at
        for at in outer
        if at > colon and (tokens[at].depth < depth or tokens[at].text in (",", "for"))
    )
    end = next(ends, len(tokens))
    for parameter, names in _tuples(tokens[:colon], depth):
        uses = [
            Splice(token.start, token.end, f"{parameter.text}[{names.index(token.text)}]")
            for at, token in enumerate(tokens[:end])
            if at > colon and token.text in names and _is_variable(tokens, at)
        ]
        space = " " * (parameter.start == tokens[0].end)
        renamed = parameter._replace(text=space + parameter.text)
        yield Repair(parameter.start, parameter.end, MESSAGE, [renamed, *uses])


def _is_variable(tokens: Statement, at: int) -> bool:
    return tokens[at - 1].text != "." and [token.text for token in tokens[at + 1 : at + 2]] != ["="]
