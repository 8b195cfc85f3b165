"""Changes to the layout of code, made with libcst on small slices that `ast` has accepted.

libcst takes a fifth of a second to import, so these functions are called through `typeset`.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import libcst as cst

Item = TypeVar("Item", cst.Arg, cst.Param, cst.ImportAlias)

_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
_code = cst.Module([]).code_for_node


def changed_arguments(
    brackets: str,
    dropped: tuple[int | str, ...],
    renamed: tuple[tuple[str, str], ...],
    appended: tuple[str, ...],
    keywords: tuple[tuple[str, str], ...],
) -> str:
    """A call's `(...)`, with arguments dropped by position or name, renamed, added or set."""
    call = cst.ensure_type(cst.parse_expression(f"f{brackets}"), cst.Call)
    arguments = list(call.args)
    for index in reversed(range(len(arguments))):
        if index in dropped or _keyword(arguments[index]) in dropped:
            _remove(arguments, index)
    for old, new in renamed:
        arguments = [
            given.with_changes(keyword=cst.Name(new)) if _keyword(given) == old else given
            for given in arguments
        ]
    for code in appended:
        place = sum(not given.keyword and given.star != "**" for given in arguments)
        _insert(arguments, place, cst.Arg(_argument(code)), call.whitespace_before_args)
    for name, code in keywords:
        _set_keyword(arguments, name, _argument(code), call.whitespace_before_args)
    if len(arguments) > 1 and isinstance(first := arguments[0].value, cst.GeneratorExp):
        enclosed = first.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
        arguments[0] = arguments[0].with_changes(value=enclosed)
    opening = call.whitespace_before_args if arguments else cst.SimpleWhitespace("")
    return _code(call.with_changes(args=arguments, whitespace_before_args=opening))[1:]


def _argument(code: str) -> cst.BaseExpression:
    """Parsed inside a call, where it may break lines."""
    return cst.ensure_type(cst.parse_expression(f"f({code})"), cst.Call).args[0].value


def _keyword(given: cst.Arg) -> str | None:
    return given.keyword.value if given.keyword else None


def _set_keyword(
    arguments: list[cst.Arg], name: str, value: cst.BaseExpression, opening: Any
) -> None:
    for index, given in enumerate(arguments):
        if _keyword(given) == name:
            arguments[index] = given.with_changes(value=value)
            return
    place = next((at for at, given in enumerate(arguments) if given.star == "**"), len(arguments))
    _insert(arguments, place, cst.Arg(value, cst.Name(name), _TIGHT), opening)


def _ending(item: Item) -> dict[str, Any]:
    """The comma and white space that follow an item of a list."""
    fields = ("comma", "whitespace_after_arg", "whitespace_after_param")
    return {field: getattr(item, field) for field in fields if hasattr(item, field)}


def _remove(items: list[Item], index: int) -> None:
    """The item before takes over the ending of one that ends its line or the list."""
    gone = items.pop(index)
    ends_line = isinstance(gone.comma, cst.Comma) and _breaks(gone.comma.whitespace_after)
    if index and (index == len(items) or (ends_line and not _ends_line(items[index - 1]))):
        items[index - 1] = items[index - 1].with_changes(**_ending(gone))


def _breaks(space: Any) -> bool:
    return isinstance(space, cst.ParenthesizedWhitespace)


def _ends_line(item: Item) -> bool:
    return isinstance(item.comma, cst.Comma) and _breaks(item.comma.whitespace_after)


def _insert(items: list[Item], index: int, new: Item, opening: Any) -> None:
    """On a line of its own if the other items have one each."""
    before: Sequence[Item] = items[:-1]
    spaces = [item.comma.whitespace_after for item in before if isinstance(item.comma, cst.Comma)]
    if not spaces and items and _ends_line(items[-1]):
        spaces = [opening]
    comma = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
    if spaces and all(map(_breaks, spaces)):
        bare = spaces[-1].with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
        comma = cst.Comma(whitespace_after=bare)
    if index == len(items) and items:
        last = items[-1]
        items[-1] = last.with_changes(**{**_ending(new), "comma": comma})
        new = new.with_changes(**_ending(last))
    elif items:
        new = new.with_changes(comma=comma)
    items.insert(index, new)


def with_parameter(brackets: str, name: str, default: str) -> str:
    """A function's `(...)` with one more parameter, where no existing call can land on it."""
    function = cst.ensure_type(cst.parse_statement(f"def f{brackets}: pass"), cst.FunctionDef)
    declared = function.params
    new = cst.Param(cst.Name(name), default=cst.parse_expression(default), equal=_TIGHT, star="")
    opening = function.whitespace_before_params
    keyword_only = isinstance(declared.star_arg, cst.Param | cst.ParamStar)
    listed = list(declared.kwonly_params if keyword_only else declared.params)
    if keyword_only and not listed and isinstance(declared.star_arg, cst.Param):
        pair = [declared.star_arg]
        _insert(pair, 1, new, opening)
        declared, listed = declared.with_changes(star_arg=pair[0]), pair[1:]
    else:
        _insert(listed, len(listed), new, opening)
    declared = declared.with_changes(**{"kwonly_params" if keyword_only else "params": listed})
    return (
        _code(function.with_changes(params=declared)).removeprefix("def f").rpartition(": pass")[0]
    )


def without_import(statement: str, name: str, asname: str | None) -> str:
    """An import statement less one name; only its comment, if that was the last."""
    module = cst.parse_module(statement)
    if not module.body:
        return statement
    line = cst.ensure_type(module.body[0], cst.SimpleStatementLine)
    imported = line.body[0]
    assert isinstance(imported, cst.Import | cst.ImportFrom)
    kept = [] if isinstance(imported.names, cst.ImportStar) else list(imported.names)
    for index in reversed(range(len(kept))):
        if (kept[index].evaluated_name, kept[index].evaluated_alias) == (name, asname):
            _remove(kept, index)
    if not kept:
        comment = line.trailing_whitespace.comment
        return comment.value if comment else ""
    return module.with_changes(
        body=[line.with_changes(body=[imported.with_changes(names=kept)])]
    ).code


def indented(statements: str, indent: str, unit: str) -> str:
    """Statements that stand at `indent`, one level deeper. Strings keep their content."""
    # Without a first line, a leading comment would become the module's header.
    first = "if _:" if indent else "pass"
    module = cst.parse_module(f"{first}\n{indent}{statements}\n")
    if indent:
        outer = cst.ensure_type(module.body[0], cst.If)
        block = cst.ensure_type(outer.body, cst.IndentedBlock)
        block = block.with_changes(indent=indent + unit)
    else:
        block = cst.IndentedBlock(module.body[1:], indent=unit)
    deeper = module.with_changes(body=[cst.If(cst.Name("_"), block)], header=[]).code
    return deeper.split("\n", 1)[1].lstrip().rstrip("\r\n")
