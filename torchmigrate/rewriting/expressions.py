"""Edits to expressions."""

import ast
import re
from collections.abc import Mapping, Sequence

from torchmigrate.analysis.syntax import enclosing, parent, source_of
from torchmigrate.errors import CannotRewrite
from torchmigrate.rewriting.edit import Context, Edit, Layer
from torchmigrate.rewriting.layout import bracket_span, expression_span, wrapped_before
from torchmigrate.rewriting.precedence import TUPLE, bracketed, breaks_line, needed_by
from torchmigrate.rewriting.templates import Code, Filling, as_code, render_filling
from torchmigrate.typesetter import typeset

_OPERATOR = re.compile(r"(?:[\s)\\]|#.*)*([-+*/%@&|^<>]+)")


def replace(node: ast.expr, template: str | Code, /, **holes: Filling) -> Edit:
    """Put new code in an expression's place. With the node itself in a hole, this wraps it."""
    code, source = as_code(template, holes), source_of(node)
    start, end = expression_span(node)

    def build(context: Context) -> str:
        text = code.render(context, node)
        before, after = source.text[start - 1 : start], source.text[end : end + 1]
        if before + after != "()" or isinstance(node, ast.GeneratorExp) or _is_argument(node):
            text = bracketed(text, needed_by(parent(node), node))
            if breaks_line(text) and not _in_brackets(node):
                text = f"({text})"
        if isinstance(node, ast.GeneratorExp) and _shares_brackets(node):
            text = f"({bracketed(text, TUPLE + 1)})"
        return _quoted_for(
            node, " " + text if (before + text[0]).isidentifier() and before else text
        )

    layer = Layer.ADJUST_EXPRESSION if _holds(code, node) else Layer.REPLACE_EXPRESSION
    return Edit(source, node, start, end, layer, build)


def _holds(filling: Filling, node: ast.AST) -> bool:
    if isinstance(filling, Code):
        filling = list(filling.holes.values())
    if isinstance(filling, list | tuple):
        return any(_holds(each, node) for each in filling)
    return filling is node


def _is_argument(node: ast.AST) -> bool:
    return (
        node in getattr(parent(node), "args", ()) if isinstance(parent(node), ast.Call) else False
    )


def _shares_brackets(generator: ast.GeneratorExp) -> bool:
    """As in `sum(x for x in xs)`."""
    source = source_of(generator)
    return (
        _is_argument(generator) and source.span(parent(generator))[1] == source.span(generator)[1]
    )


def _in_brackets(node: ast.AST) -> bool:
    return _is_argument(node) or isinstance(parent(node), ast.keyword | ast.List | ast.Dict)


def _quoted_for(node: ast.AST, text: str) -> str:
    """Before Python 3.12, an f-string's own quote would end it."""
    string = enclosing(node, ast.JoinedStr) if "'" in text or '"' in text else None
    if string is None:
        return text
    source = source_of(node)
    opening = source.text_of(string).lstrip("rRfFuU")[0]
    if opening in source.text_of(node):
        return text
    return text.replace(opening, "'" if opening == '"' else '"')


def rename_attribute(node: ast.Attribute, name: str) -> Edit:
    """Change `old` in `x.old` and leave the layout of `x` alone."""
    end = expression_span(node)[1]
    source = source_of(node)
    if not source.text.endswith(node.attr, 0, end):
        raise CannotRewrite("the attribute is not spelled as Python reads it")
    return Edit(source, node, end - len(node.attr), end, Layer.REPLACE_EXPRESSION, lambda _: name)


def rename_method(call: ast.Call, name: str) -> Edit:
    """Change `old` in `x.old(...)`."""
    assert isinstance(call.func, ast.Attribute)
    return rename_attribute(call.func, name)


def rename_reference(node: ast.expr, dotted: str) -> Edit:
    """Name another member of the same library module, as the code names this one."""
    if isinstance(node, ast.Attribute):
        return rename_attribute(node, dotted.rpartition(".")[2])
    return replace(node, f"${dotted}")


def change_call(
    call: ast.Call,
    *,
    drop: Sequence[ast.AST | None] = (),
    rename: Mapping[str, str] | None = None,
    append: Sequence[Filling] = (),
    keywords: Mapping[str, Filling] | None = None,
) -> Edit:
    """Change a call's arguments and keep the layout of the rest.

    `drop` takes argument nodes, `rename` maps keywords, `append` adds positional arguments, and
    `keywords` adds keyword arguments or replaces their values.
    """
    source = source_of(call)
    expression_span(call)
    start, end = bracket_span(source, source.span(call.func)[1])
    dropped = tuple(_place_of(given, call) for given in drop if given)

    def build(context: Context) -> str:
        def fill(filling: Filling) -> str:
            return render_filling(filling, context, call)

        changed = typeset(
            "changed_arguments",
            context.span(start, end),
            dropped,
            tuple((rename or {}).items()),
            tuple(map(fill, append)),
            tuple((name, fill(value)) for name, value in (keywords or {}).items()),
        )
        if keywords and not source.is_notebook and not enclosing(call, ast.JoinedStr):
            changed = wrapped_before(f"{[*keywords][-1]}=", changed, source, start, end)
        return _quoted_for(call, changed)

    return Edit(source, call, start, end, Layer.ADJUST_EXPRESSION, build)


def _place_of(given: ast.AST, call: ast.Call) -> int | str:
    named = given if isinstance(given, ast.keyword) else parent(given)
    if isinstance(named, ast.keyword) and named.arg:
        return named.arg
    return [id(each) for each in call.args].index(id(given))


def replace_operator(node: ast.BinOp | ast.AugAssign, operator: str) -> Edit:
    """Change the operator to another of the same precedence, and nothing around it."""
    source = source_of(node)
    left, right = (
        (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
    )
    between = _OPERATOR.match(source.text, expression_span(left)[1], source.span(right)[0])
    if not between:
        raise CannotRewrite("its operator could not be found")
    return Edit(source, node, *between.span(1), Layer.REPLACE_EXPRESSION, lambda _: operator)
