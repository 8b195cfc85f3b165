"""`# torchmigrate: ignore[codemod]`, on a statement or alone on the line above it."""

import ast
import re

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import statement_of
from torchmigrate.engine.catalogue import all_codemods, expand
from torchmigrate.engine.codemod import Codemod
from torchmigrate.errors import Refusal
from torchmigrate.sources.source import Source
from torchmigrate.sources.tokens import comment_tokens

_DIRECTIVE = re.compile(r"#\s*torchmigrate:\s*ignore\b(?:\s*\[([^\]]*)\])?")


@memo
def directives(source: Source) -> dict[int, set[Codemod]]:
    """The codemods to spare, by the line that each comment concerns."""
    found: dict[int, set[Codemod]] = {}
    for comment in comment_tokens(source.text) if source.has_text("torchmigrate:") else ():
        if directive := _DIRECTIVE.search(comment[0]):
            line = source.line_number(comment.start())
            names = [name.strip() for name in (directive[1] or "").split(",") if name.strip()]
            try:
                spared = expand(names) or set(all_codemods())
            except Refusal as error:
                place = source.document.position(source.original_offset(comment.start()))
                raise Refusal(f"{source.path}:{place.line}: {error}") from error
            is_alone = not source.text[source.line_start(comment.start()) : comment.start()].strip()
            found.setdefault(line + is_alone, set()).update(spared)
    return found


def is_spared(codemod: Codemod, source: Source, node: ast.AST) -> bool:
    spared = directives(source)
    if not spared or isinstance(node, ast.Module):
        return False
    statement = statement_of(node)
    first = min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ())))
    body = getattr(statement, "body", None)
    last = max(statement.lineno, body[0].lineno - 1) if body else statement.end_lineno or first
    return any(codemod in spared.get(line, ()) for line in range(first, last + 1))
