"""Edits to statements. Templates indent by four spaces, which become the file's own unit."""

import ast
from collections.abc import Callable, Sequence

from torchmigrate.analysis.syntax import Def, is_compound, parent, source_of
from torchmigrate.errors import CannotRewrite
from torchmigrate.rewriting.edit import Context, Edit, Layer
from torchmigrate.rewriting.layout import bracket_span, indent_of, statement_span
from torchmigrate.rewriting.precedence import breaks_line
from torchmigrate.rewriting.templates import Code, Filling, as_code
from torchmigrate.typesetter import typeset


def _edit(statement: ast.stmt, layer: Layer, change: Callable[[Context, str], str]) -> Edit:
    """`change` gets the statement's text as the edits beneath this one left it."""
    start, end = statement_span(statement)
    return Edit(
        source_of(statement), statement, start, end, layer,
        lambda context: change(context, context.span(start, end)),
    )  # fmt: skip


def _new_lines(code: Code, context: Context, statement: ast.stmt) -> str:
    indent = indent_of(statement)
    if indent is not None:
        return code.render(context, statement, indent)
    lines = code.template.split("\n")
    needs_own_line = (line.endswith(":") or line[:1] in "@#" or "  # " in line for line in lines)
    if is_compound(statement) or any(needs_own_line):
        raise CannotRewrite("it shares its line with other code")
    return Code("; ".join(lines), **code.holes).render(context, statement)


def _separator(statement: ast.stmt) -> str:
    indent = indent_of(statement)
    return "; " if indent is None else f"\n{indent}"


def _trailing_comment(statement: ast.stmt) -> str:
    source = source_of(statement)
    rest = source.text[source.span(statement)[1] : statement_span(statement)[1]]
    return rest if "#" in rest else ""


def replace_statement(statement: ast.stmt, template: str | Code, /, **holes: Filling) -> Edit:
    """Put one or more statements in the place of one."""
    code = as_code(template, holes)

    def build(context: Context) -> str:
        text = _new_lines(code, context, statement)
        head, equals, value = text.partition(" = ")
        if equals and "\n" not in code.template and breaks_line(value):
            text = f"{head} = ({value})"
        return text + _trailing_comment(statement)

    start, end = statement_span(statement)
    return Edit(source_of(statement), statement, start, end, Layer.REPLACE_STATEMENT, build)


def delete(statement: ast.stmt) -> Edit:
    """Remove a statement, but not its comment. An emptied block gets a `pass`."""
    start, end = statement_span(statement)
    comment = _trailing_comment(statement).lstrip(" \t;")
    return Edit(
        source_of(statement), statement, start, end, Layer.REPLACE_STATEMENT, lambda _: comment
    )


def insert_before(statement: ast.stmt, template: str | Code, /, **holes: Filling) -> Edit:
    """End the template with line breaks to leave blank lines."""
    code = as_code(template, holes)

    def change(context: Context, text: str) -> str:
        new = _new_lines(code, context, statement)
        return new + _separator(statement) + text if text else new

    return _edit(statement, Layer.SURROUND_STATEMENT, change)


def insert_after(statement: ast.stmt, template: str | Code, /, **holes: Filling) -> Edit:
    """Start the template with line breaks to leave blank lines."""
    code = as_code(template, holes)

    def change(context: Context, text: str) -> str:
        new = _new_lines(code, context, statement)
        if not text:
            return new.lstrip()
        if indent_of(statement) is None:
            comment = _trailing_comment(statement)
            return f"{text.removesuffix(comment).rstrip('; ')}; {new}{comment}"
        return text + ("\n" if new.startswith("\n") else _separator(statement)) + new

    return _edit(statement, Layer.SURROUND_STATEMENT, change)


def wrap_in(statements: Sequence[ast.stmt], header: str | Code, /, **holes: Filling) -> Edit:
    """Indent neighbouring statements of one block under a header such as `with ...:`."""
    first, last, source = statements[0], statements[-1], source_of(statements[0])
    indent = indent_of(first)
    if indent is None or indent_of(last) is None:
        raise CannotRewrite("it shares its line with other code")
    start, end = statement_span(first)[0], statement_span(last)[1]
    code = as_code(header, holes)

    def build(context: Context) -> str:
        body = context.span(start, end)
        if not has_code(body):
            return body
        unit = _unit_at(first, indent)
        deeper = typeset("indented", body, indent, unit)
        return f"{code.render(context, first)}\n{indent}{unit}{deeper}"

    return Edit(source, first, start, end, Layer.WRAP_BLOCK, build)


def _unit_at(statement: ast.stmt, indent: str) -> str:
    holder = parent(statement)
    outer = indent_of(holder) if isinstance(holder, ast.stmt) else None
    own = indent.removeprefix(outer) if outer is not None else ""
    return own or source_of(statement).indent_unit


def has_code(text: str) -> bool:
    return any(line.strip()[:1] not in ("", "#") for line in text.splitlines())


def add_parameter(function: Def, name: str, default: str = "None") -> Edit:
    """Add a parameter after the existing ones, keyword-only where there is a `*args`."""
    source = source_of(function)
    start, end = bracket_span(source, source.span(function)[0])

    def build(context: Context) -> str:
        return typeset("with_parameter", context.span(start, end), name, default)

    return Edit(source, function, start, end, Layer.ADJUST_EXPRESSION, build)


def remove_import(alias: ast.alias) -> Edit:
    """Remove one name from an import. Imports that other edits orphan go without this."""
    statement = parent(alias)
    assert isinstance(statement, ast.Import | ast.ImportFrom)

    def change(context: Context, text: str) -> str:
        if len(statement.names) == 1:
            return _trailing_comment(statement).lstrip(" \t;")
        return typeset("without_import", text, alias.name, alias.asname)

    return _edit(statement, Layer.ADJUST_STATEMENT, change)
