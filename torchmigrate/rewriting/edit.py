"""An edit: a span of one file, and how to build its new text."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from torchmigrate.sources.source import Source

_HELPER_CODE: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Helper:
    """A function or class that migrated code needs and the repository must be given, once.

    `code` defines `name` at top level and may use the modules in `imports` by their full names.
    """

    name: str
    code: str
    imports: tuple[str, ...] = ("torch",)

    def __post_init__(self) -> None:
        _HELPER_CODE.setdefault(self.name, []).append(self.code)


def is_helper(definition: ast.AST | None) -> bool:
    """Whether an earlier run wrote it. It stands for one library call, whatever its body does."""
    if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
        return False
    codes = _HELPER_CODE.get(definition.name.rstrip("_"), ())
    summary = (ast.get_docstring(definition) or "").partition("\n")[0] if codes else ""
    return bool(summary) and any(summary in code for code in codes)


class Layer(IntEnum):
    """Edits of the same span apply in this order. Two that replace the same span conflict."""

    REPLACE_EXPRESSION = 0
    ADJUST_EXPRESSION = 1
    ADJUST_STATEMENT = 2
    REPLACE_STATEMENT = 3
    SURROUND_STATEMENT = 4
    WRAP_BLOCK = 5


class Context(Protocol):
    """What an edit may ask while it builds its text."""

    source: Source

    def text(self, node: ast.AST) -> str:
        """A node's code, with the other edits inside it applied."""

    def span(self, start: int, end: int) -> str:
        """The same for a span. An edit's own span gives what the edits beneath it made."""

    def spell(self, wanted: str | Helper, at: ast.AST) -> str:
        """How to name a library object or a helper at a node. It is imported if need be."""


@dataclass(frozen=True, eq=False, slots=True)
class Edit:
    source: Source
    node: ast.AST
    start: int
    end: int
    layer: Layer
    build: Callable[[Context], str]

    @property
    def replaces(self) -> bool:
        return self.layer in (Layer.REPLACE_EXPRESSION, Layer.REPLACE_STATEMENT)

    @property
    def is_statement(self) -> bool:
        return self.layer >= Layer.ADJUST_STATEMENT
