"""New code, written as Python with holes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from functools import cache

from torchmigrate.rewriting.edit import Context, Helper
from torchmigrate.rewriting.precedence import LAMBDA, TUPLE, bracketed, needed_by
from torchmigrate.sources.source import parse

_HOLE = re.compile(r"\{(\w+)\}|\$([A-Za-z_]\w*(?:\.\w+)*)")


class Code:
    """A template with its holes filled in.

    `{name}` is a hole, bracketed where precedence demands. It takes a node of the user's code, a
    `Helper`, more `Code`, a string to insert as it is, or a list of those to join with commas.
    `$torch.nn.functional.pad` is spelled as the file's imports allow, and imported if need be.
    Write strings with double quotes; they follow the file's habit.
    """

    def __init__(self, template: str, /, **holes: Filling) -> None:
        self.template = template
        self.holes = holes

    def render(self, context: Context, at: ast.AST, indent: str = "") -> str:
        template = self.template
        if "'" not in template:
            template = template.replace('"', context.source.quote)
        if "\n" in template:
            unit = context.source.indent_unit
            template = re.sub(
                r"\n((?:    )*)(?=.)",
                lambda line: f"\n{indent}{unit * (len(line[1]) // 4)}",
                template,
            )
        strengths = iter(_strengths_needed(self.template))

        def fill(hole: re.Match[str]) -> str:
            needed = next(strengths)
            if hole[2]:
                return context.spell(hole[2], at)
            return render_filling(self.holes[hole[1]], context, at, needed)

        return _HOLE.sub(fill, template)


Filling = ast.AST | str | Helper | Code | Sequence["Filling"]


def as_code(template: str | Code, holes: dict[str, Filling]) -> Code:
    return template if isinstance(template, Code) else Code(template, **holes)


def lines_of(fillings: Iterable[Filling], header: Code | None = None) -> Code:
    """A line for each, indented under the header if there is one."""
    holes = {f"line{index}": filling for index, filling in enumerate(fillings)}
    lines = [f"{{{name}}}" for name in holes]
    if header is None:
        return Code("\n".join(lines), **holes)
    return Code("\n    ".join([header.template, *lines]), **header.holes, **holes)


def render_filling(filling: Filling, context: Context, at: ast.AST, needed: int = LAMBDA) -> str:
    if isinstance(filling, str):
        return filling
    if isinstance(filling, Helper):
        return context.spell(filling, at)
    if not isinstance(filling, ast.AST | Code):
        return ", ".join(render_filling(each, context, at) for each in filling)
    code = filling.render(context, at) if isinstance(filling, Code) else context.text(filling)
    is_expression = isinstance(filling, Code | ast.expr) and not isinstance(filling, ast.Slice)
    if not is_expression or needed == TUPLE or re.match(r"\w+=[^=]", code):
        return code
    return bracketed(code, needed)


@cache
def _strengths_needed(template: str) -> list[int]:
    """For each hole in order, how tightly its filling must hold together."""
    names: list[str] = []

    def placeholder(hole: re.Match[str]) -> str:
        names.append(f"hole{len(names)}_")
        return names[-1]

    skeleton = _HOLE.sub(placeholder, template)
    needed: dict[str, int] = {}
    for candidate in (skeleton, f"{skeleton} pass", f"_({skeleton})"):
        try:
            tree = parse(candidate)
        except SyntaxError:
            continue
        for holder in ast.walk(tree):
            for child in ast.iter_child_nodes(holder):
                if isinstance(child, ast.Name):
                    needed[child.id] = needed_by(holder, child)
        break
    return [needed.get(name, LAMBDA) for name in names]
