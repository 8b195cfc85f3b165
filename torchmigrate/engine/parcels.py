"""Carries fixes from one process to another that has the same project.

Files and nodes travel as references, so the receiver parses only the files that have a fix. An
edit builds its text with a closure, which plain pickle refuses.
"""

import ast
import io
import pickle
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import source_of
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

Reference = tuple[str, int | None]
"""A path, and the number of one of its nodes."""


def pack(contents: object) -> bytes:
    parcel = io.BytesIO()
    _Packer(parcel).dump(contents)
    return parcel.getvalue()


def unpack(parcel: bytes, project: Project) -> Any:
    return _Unpacker(parcel, project).load()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, held: object) -> Reference | None:
        if isinstance(held, ast.AST) and hasattr(held, "scope"):
            return source_of(held).path, _numbers(source_of(held))[held]
        return (held.path, None) if isinstance(held, Source) else None


class _Unpacker(pickle.Unpickler):
    def __init__(self, parcel: bytes, project: Project) -> None:
        super().__init__(io.BytesIO(parcel))
        self._project = project

    def persistent_load(self, reference: Reference) -> Source | ast.AST:
        path, number = reference
        source = self._project.file(path)
        nodes = source.index.nodes  # Also for a file, whose `text` is known only once it is parsed.
        return source if number is None else nodes[number]


@memo
def _numbers(source: Source) -> dict[ast.AST, int]:
    return {node: number for number, node in enumerate(source.index.nodes)}
