"""Where things stand in a file's text: brackets, indentation, line ends and comments."""

import ast
import re
import sys

from torchmigrate.analysis.syntax import enclosing, source_of
from torchmigrate.errors import CannotRewrite
from torchmigrate.sources.source import Source, parse
from torchmigrate.sources.tokens import TOKEN

_LINE_REST = re.compile(r"[ \t\f]*;?[ \t\f]*(#[^\r\n]*)?(?=[\r\n]|\Z)")
_LONGEST_LINE = 100
_SHORT_ARGUMENT = 50


def bracket_span(source: Source, offset: int) -> tuple[int, int]:
    """The first `(...)` that opens at or after an offset."""
    depth, start = 0, offset
    for token in TOKEN.finditer(source.text, offset):
        if token["bracket"] == "(":
            start = start if depth else token.start()
            depth += 1
        elif token["bracket"] and depth:
            depth -= 1
            if not depth:
                return start, token.end()
    raise CannotRewrite("its brackets could not be found")


def expression_span(node: ast.AST) -> tuple[int, int]:
    source = source_of(node)
    if sys.version_info < (3, 12) and (string := enclosing(node, ast.JoinedStr)):
        (start, end), (first, last) = source.span(node), source.span(string)
        if not first < start < end < last or not _is_code_of(node, source.text[start:end]):
            raise CannotRewrite("Python 3.11 cannot locate it inside this f-string")
    return source.span(node)


def _is_code_of(node: ast.AST, code: str) -> bool:
    try:
        return ast.unparse(parse(f"({code})")) == ast.unparse(ast.Expr(node))  # type: ignore[arg-type]
    except SyntaxError:
        return False


def statement_span(statement: ast.stmt) -> tuple[int, int]:
    """With its decorators, and with the comment that ends its last line."""
    source = source_of(statement)
    start, end = source.span(statement)
    for decorator in getattr(statement, "decorator_list", [])[:1]:
        start = source.text.rindex("@", 0, source.span(decorator)[0])
    rest = _LINE_REST.match(source.text, end)
    return start, rest.end() if rest else end


def is_elif(statement: ast.stmt) -> bool:
    source = source_of(statement)
    return type(statement) is ast.If and source.text.startswith("elif", source.span(statement)[0])


def indent_of(statement: ast.stmt) -> str | None:
    """None unless the statement has its lines to itself."""
    source = source_of(statement)
    start, end = statement_span(statement)
    indent = source.text[source.line_start(start) : start]
    return None if indent.strip() or end != source.line_end(end) or is_elif(statement) else indent


def wrapped_before(added: str, brackets: str, source: Source, start: int, end: int) -> str:
    """The new text of a call's brackets, broken before a long argument that overfills its line."""
    head, comma, tail = brackets.rpartition(f", {added}")
    before = source.text[source.line_start(start) : start]
    rest = f"{added}{tail}{source.text[end : source.line_end(end)]}".partition("\n")[0]
    line = f"{before}{head}".rpartition("\n")[2]
    is_short = len(added + tail) <= _SHORT_ARGUMENT or len(f"{line}, {rest}") <= _LONGEST_LINE
    if is_short or not comma or added in source.text[start:end]:
        return brackets
    indent = line[: len(line) - len(line.lstrip())]
    if "\n" not in head:
        aligned = indent + " " * (len(before) - len(indent) + 1)
        indent = aligned if len(aligned + rest) <= _LONGEST_LINE else indent + source.indent_unit
    return f"{head},\n{indent}{added}{tail}"
