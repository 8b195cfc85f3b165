"""What the classes that `collections.namedtuple` makes give."""

import ast

from torchmigrate.analysis.kinds import UNKNOWN, Value, items, union
from torchmigrate.analysis.library.indexing import element
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.syntax import argument, literal

NAMEDTUPLE = "collections.namedtuple"


def constructed(definition: ast.Call, operands: Operands) -> Value:
    names = field_names(argument(definition, 1, "field_names"))
    fields = tuple(operands.value(index, name) for index, name in enumerate(names))
    if len(operands.positional) == 1 and isinstance(row := operands.positional[0], ast.Starred):
        fields = tuple(element(operands.evaluate(row.value), at) for at in range(len(names)))
    return items("tuple", union(fields), fields, names) if names else UNKNOWN


def field_names(given: ast.expr | None) -> tuple[str, ...]:
    if isinstance(given, ast.List | ast.Tuple):
        names = tuple(map(literal, given.elts))
        return names if all(isinstance(name, str) for name in names) else ()
    text = literal(given)
    return tuple(text.replace(",", " ").split()) if isinstance(text, str) else ()
