"""What Python's builtins and standard library give."""

import ast

from torchmigrate.analysis.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    NUMBER,
    STR,
    UNKNOWN,
    Items,
    Kind,
    Library,
    Made,
    Scalar,
    Value,
    items,
    one,
    only,
    some,
    tuple_of,
    union,
)
from torchmigrate.analysis.library.indexing import element, entry
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.operators import binary, unary

CONSTANTS = dict.fromkeys(("math.pi", "math.e", "math.inf", "numpy.pi", "numpy.inf"), FLOAT)
_ALWAYS = {
    **dict.fromkeys(("len", "int", "ord", "random.randint", "random.randrange"), INT),
    **dict.fromkeys(("float", "time.time", "random.random", "random.uniform"), FLOAT),
    **dict.fromkeys(("bool", "isinstance", "hasattr", "any", "all"), BOOL),
    **dict.fromkeys(("str", "repr", "input", "os.path.join"), STR),
    **dict.fromkeys(("round", "math.floor", "math.ceil"), NUMBER),
    **dict.fromkeys(("math.gcd", "math.factorial", "math.trunc", "math.comb", "math.isqrt"), INT),
    **dict.fromkeys(("math.isnan", "math.isinf", "math.isfinite", "math.isclose"), BOOL),
    "xrange": items("iterator", INT),
    "range": items("iterator", INT),
}
_OTHER_MATH = {"math.modf", "math.frexp", "math.prod"}
_STRING_METHODS = {"format", "strip", "rstrip", "lstrip", "lower", "upper", "join", "replace"}


def function(dotted: str, operands: Operands) -> Value | None:
    name = dotted.removeprefix("builtins.")
    if name in _ALWAYS:
        return _ALWAYS[name]
    if name.startswith("math.") and name not in _OTHER_MATH:
        return FLOAT
    if name == "super":
        return one(Made(dotted))
    if name in ("copy.copy", "copy.deepcopy", "tqdm.tqdm"):
        return operands.value(0)
    if name == "divmod":
        whole = binary(operands.value(0), ast.FloorDiv(), operands.value(1), operands.call)
        return tuple_of(whole, whole)
    if name == "abs":
        return unary(ast.USub(), operands.value(0))
    if name in ("min", "max") and len(operands.positional) > 1:
        return union([operands.evaluate(given) for given in operands.positional])
    return _on_iterables(name, operands)


def _on_iterables(name: str, operands: Operands) -> Value | None:
    def held() -> Value:
        return (
            element(operands.value(0)) if operands.positional else operands.added_later() or UNKNOWN
        )

    if name in ("list", "sorted", "tuple", "set", "random.sample", "collections.deque"):
        return items("tuple" if name == "tuple" else "set" if name == "set" else "list", held())
    if name in ("iter", "reversed"):
        return items("iterator", held())
    if name in ("next", "min", "max"):
        return held()
    if name == "sum":
        return binary(held(), ast.Add(), INT, operands.call)
    if name == "enumerate":
        return items("iterator", tuple_of(INT, held()))
    if name in ("zip", "itertools.izip", "itertools.product"):
        return _zipped(operands)
    if name in ("dict", "collections.OrderedDict", "collections.defaultdict"):
        return _dictionary(operands)
    if name == "itertools.chain":
        parts = [element(operands.evaluate(given)) for given in operands.positional]
        return items("iterator", union(parts) or UNKNOWN)
    return items("iterator", element(operands.value(1))) if name == "filter" else None


def _zipped(operands: Operands) -> Value:
    given = operands.positional
    if not any(isinstance(each, ast.Starred) for each in given):
        return items("iterator", tuple_of(*[element(operands.evaluate(each)) for each in given]))
    if len(given) > 1:
        return items("iterator", UNKNOWN)
    rows = element(operands.evaluate(vars(given[0])["value"]))
    widths = {len(row.fields or ()) for row in only(rows, Items)}
    width = widths.pop() if len(widths) == 1 else 0
    columns = tuple(items("tuple", element(rows, at)) for at in range(width))
    return items("iterator", items("tuple", element(rows)), columns or None)


def _dictionary(operands: Operands) -> Value:
    """What is stored in it later, under whatever key, may be in any field."""
    named, added = operands.call.keywords, operands.added_later()
    if operands.positional or not named or not all(given.arg for given in named):
        pairs = element(frozenset(some(operands.value(0), Items)))
        return items("dict", UNKNOWN | added | element(pairs, 1))
    fields = tuple(operands.evaluate(given.value) | added for given in named)
    return items("dict", union(fields), fields, tuple(given.arg for given in named))


def result_of_builtin(function: Kind) -> Value:
    name = function.name.removeprefix("builtins.") if isinstance(function, Library) else ""
    return _ALWAYS.get(name, UNKNOWN)


def method(owner: Kind, name: str, operands: Operands) -> Value:
    if owner in NONE:
        return NOTHING
    if isinstance(owner, Scalar) and owner.type == "str":
        return (
            STR if name in _STRING_METHODS else items("list", STR) if name == "split" else UNKNOWN
        )
    if not isinstance(owner, Items):
        return UNKNOWN
    if name == "_replace":
        return one(owner) | UNKNOWN
    if name == "get":
        key = operands.constant(0)
        held = entry(one(owner), key) if key in owner.keys else owner.element
        return held | (operands.value(1) if operands.node(1) else NONE) | UNKNOWN
    results = {
        **dict.fromkeys(("pop", "popleft", "next"), owner.element),
        # A `ModuleList` counts as a list, and moving it gives it back.
        **dict.fromkeys(("copy", "cuda", "cpu", "to"), one(owner)),
        "index": INT,
        "count": INT,
        "keys": items("iterator", UNKNOWN),
        "values": items("iterator", owner.element),
        "items": items("iterator", tuple_of(UNKNOWN, owner.element)),
    }
    return results.get(name, UNKNOWN)
