"""Where an expression needs brackets."""

import ast
from functools import lru_cache

from torchmigrate.errors import CannotRewrite
from torchmigrate.sources.source import parse

(TUPLE, LAMBDA, CHOICE, OR, AND, NOT, COMPARE, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN,
 POWER, NUMBER, ATOM) = range(17)  # fmt: skip

_STRENGTH: dict[type, int] = {
    **dict.fromkeys((ast.Tuple, ast.Yield, ast.YieldFrom, ast.NamedExpr), TUPLE),
    ast.Lambda: LAMBDA,
    ast.IfExp: CHOICE,
    ast.Or: OR,
    ast.And: AND,
    ast.Not: NOT,
    ast.Compare: COMPARE,
    ast.BitOr: BIT_OR,
    ast.BitXor: BIT_XOR,
    ast.BitAnd: BIT_AND,
    **dict.fromkeys((ast.LShift, ast.RShift), SHIFT),
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod), PRODUCT),
    **dict.fromkeys((ast.UAdd, ast.USub, ast.Invert), SIGN),
    **dict.fromkeys((ast.Pow, ast.Await), POWER),
}


def _strength(node: ast.AST) -> int:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return NUMBER  # `1.real` does not parse.
    return _STRENGTH.get(type(getattr(node, "op", node)), ATOM)


@lru_cache(maxsize=4096)
def strength_of(code: str) -> int:
    """How tightly the code holds together. A line break outside brackets counts as loosest."""
    if code.isidentifier() or code.startswith("*"):
        return ATOM
    for candidate in (code, f"({code}\n)"):
        try:
            (statement,) = parse(candidate).body
        except (SyntaxError, ValueError):
            continue
        if isinstance(statement, ast.Expr):
            node = statement.value
            if candidate is not code:
                return (
                    TUPLE
                    if isinstance(node, ast.Tuple | ast.GeneratorExp)
                    else min(_strength(node), CHOICE)
                )
            bracketed = node.col_offset > 0 or node.lineno > 1 or _is_bracketed_tuple(node, code)
            return ATOM if bracketed else _strength(node)
    raise CannotRewrite(f"the new code would not be an expression: {code[:60]!r}")


def _is_bracketed_tuple(node: ast.expr, code: str) -> bool:
    if not isinstance(node, ast.Tuple) or not code.startswith("("):
        return False
    # `(a), (b)` only looks bracketed: taking the outer characters off breaks it.
    try:
        parse(f"[{code[1:-1]}\n]")
    except SyntaxError:
        return False
    return True


def needed_by(holder: ast.AST, child: ast.AST) -> int:
    """The least strength that code needs to stand in the child's place without brackets."""
    if isinstance(holder, ast.Attribute | ast.Await):
        return ATOM
    if child is getattr(holder, "func", None):
        return ATOM
    if isinstance(holder, ast.Subscript):
        return ATOM if child is holder.value else TUPLE
    if isinstance(holder, ast.BinOp):
        if isinstance(holder.op, ast.Pow):
            return NUMBER if child is holder.left else SIGN
        return _strength(holder) + (child is holder.right)
    if isinstance(holder, ast.UnaryOp):
        return _strength(holder)
    if isinstance(holder, ast.BoolOp | ast.Compare):
        return _strength(holder) + 1
    if isinstance(holder, ast.IfExp):
        return LAMBDA if child is holder.orelse else OR
    by_holder = {ast.Starred: BIT_OR, ast.comprehension: OR, ast.FormattedValue: CHOICE}
    takes_tuple = isinstance(holder, ast.Assign | ast.Return | ast.Expr | ast.AugAssign)
    return by_holder.get(type(holder), TUPLE if takes_tuple else LAMBDA)


def bracketed(code: str, needed: int) -> str:
    return f"({code})" if strength_of(code) < needed else code


@lru_cache(maxsize=4096)
def breaks_line(code: str) -> bool:
    """Whether the code has a line break that only surrounding brackets make legal."""
    if "\n" not in code and "\r" not in code:
        return False
    try:
        return len(parse(code).body) > 1
    except SyntaxError:
        return True
