"""Hands a kernel's result to the tensors that it used to fill."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import assigned
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import unused_name
from torchmigrate.analysis.syntax import (
    block_of,
    comma_separated,
    method_name,
    parent,
    receiver,
    same_code,
    statements_before,
)
from torchmigrate.rewriting import Code, Edit, delete, replace_statement

_ALLOCATING = {"new", "new_empty", "new_zeros", "new_ones", "clone"}
_SAME_TENSOR = {"long", "float", "double", "cuda", "to", "type", "type_as", "zero_", "fill_",
                "resize_", "resize_as_"}  # fmt: skip
_FACTORY_ENDINGS = ("Tensor", ".empty", ".zeros", ".ones", "_like")


def fill(statement: ast.stmt, outputs: dict[str, ast.expr], result: Code) -> Iterator[Edit]:
    """Assign to a buffer that is new and has no other name; else write into it."""
    buffers = [*outputs.values()]
    made = {buffer: target for buffer in buffers if (target := _allocation(buffer, statement))}
    names = {
        buffer: unused_name("result" if role == "out" else f"result_{role}", statement)
        for role, buffer in outputs.items()
        if buffer not in made
    }
    copies = [
        Code("{buffer}.resize_({new}.shape).copy_({new})", buffer=buffer, new=name)
        for buffer, name in names.items()
    ]
    yield replace_statement(
        statement,
        "\n".join(
            ["{targets} = " + result.template, *(f"{{copy{n}}}" for n in range(len(copies)))]
        ),
        targets=[names.get(buffer, buffer) for buffer in buffers],
        **result.holes,
        **{f"copy{n}": copy for n, copy in enumerate(copies)},
    )
    for earlier in block_of(statement):
        if (targets := _targets(earlier)) and set(targets) <= set(made.values()):
            yield delete(earlier)


def _targets(statement: ast.stmt) -> list[ast.expr]:
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
        return []
    (target,) = statement.targets
    return comma_separated(target)


def _allocation(buffer: ast.expr, call: ast.stmt) -> ast.expr | None:
    """Where the buffer is given a new tensor, if nothing mentions it from there to the call."""
    if not isinstance(buffer, ast.Name | ast.Attribute) or len(_mentions(buffer, call)) > 1:
        return None
    for earlier in _run_before(call):
        if mentions := _mentions(buffer, earlier):
            is_set = len(mentions) == 1 and mentions[0] in _targets(earlier)
            return mentions[0] if is_set and _is_given_new(mentions[0]) else None
    return None


def _run_before(statement: ast.stmt) -> Iterator[ast.stmt]:
    yield from reversed(statements_before(statement))
    if isinstance(holder := parent(statement), ast.If | ast.With):
        yield from _run_before(holder)


def _mentions(buffer: ast.expr, statement: ast.stmt) -> list[ast.expr]:
    alike = (node for node in ast.walk(statement) if isinstance(node, type(buffer)))
    return [node for node in alike if same_code(node, buffer)]


def _is_given_new(target: ast.expr) -> bool:
    ((value, path),) = assigned(target)
    if path and isinstance(value, ast.Tuple) and isinstance(path[0], int):
        value = value.elts[path[0]]
    while isinstance(value, ast.Call) and method_name(value) in _SAME_TENSOR:
        value = receiver(value)
    if not isinstance(value, ast.Call):
        return False
    name = qualified_name(value.func) or ""
    is_factory = name.startswith("torch.") and name.endswith(_FACTORY_ENDINGS)
    return is_factory or method_name(value) in _ALLOCATING
