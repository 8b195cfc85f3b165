"""How values get into and out of lists, tuples and dicts, for `flow`."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from torchmigrate.analysis import attributes, flow, values
from torchmigrate.analysis.classes import class_of, declares_field
from torchmigrate.analysis.kinds import Instance, Items, some
from torchmigrate.analysis.library.records import field_names
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import (
    OUTSIDE,
    Key,
    Part,
    Path,
    can_match,
    element_part,
    index_in,
    key_of,
)
from torchmigrate.analysis.readers import near_readers
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Comprehension,
    argument,
    call_given,
    call_of,
    function_of,
    is_read,
    last_name,
    method_called_on,
    method_name,
    parameters,
    parent,
    receiver,
    yields,
)

_SAME_ELEMENTS = {
    *(f"builtins.{name}" for name in ("list", "tuple", "reversed", "sorted", "iter")),
    "torch.nn.ModuleList",
    "torch.nn.ParameterList",
    "tqdm.tqdm",
    "random.sample",
    "collections.deque",
}
_TAKING_A_KEY = ("builtins.sorted", "builtins.min", "builtins.max")
_ADDING = ("append", "insert", "add", "add_module", "setdefault")
_TAKING = ("get", "pop", "setdefault", "popleft")


def contents(node: ast.AST, path: Path) -> Sequence[Part] | None:
    """One step back from something inside the container that an expression makes."""
    key, rest = path[0], path[1:]
    if isinstance(node, ast.Tuple | ast.List):
        starred = any(isinstance(element, ast.Starred) for element in node.elts)
        held = node.elts[key : key + 1] if isinstance(key, int) and not starred else node.elts
        return _deeper([*map(element_part, held), *added_later(node)], rest)
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return _deeper([Part(node.elt), *added_later(node)], rest)
    if isinstance(node, ast.DictComp):
        return _deeper([Part(node.value), *added_later(node)], rest)
    if isinstance(node, ast.AugAssign) and isinstance(node.value, ast.List):
        return [Part(side, (None, *rest)) for side in (node.target, node.value)]
    if isinstance(node, ast.Dict):
        entries = zip(node.keys, node.values, strict=True)
        found = [
            Part(held) if name else Part(held, (key,))
            for name, held in entries
            if can_match(key, key_of(name))
        ]
        return _deeper([*found, *added_later(node)], rest) or [OUTSIDE]
    if isinstance(node, AnyFunction):
        return [
            Part(each.value, rest if isinstance(each, ast.Yield) else path) for each in yields(node)
        ]
    if isinstance(node, ast.BinOp) and _is_container(node):
        return [
            Part(side, (None, *rest)) for side in (node.left, node.right) if _is_container(side)
        ]
    return _contents_of_call(node, path) if isinstance(node, ast.Call) else None


def _deeper(parts: Sequence[Part], rest: Path) -> list[Part]:
    return [Part(node, (*way, *rest)) for node, way in parts]


def _is_container(node: ast.AST) -> bool:
    return bool(some(values.value_of(node), Items))


def _contents_of_call(call: ast.Call, path: Path) -> Sequence[Part] | None:
    name, rest = qualified_name(call.func), path[1:]
    if name in _SAME_ELEMENTS:
        given = [Part(held, (None,)) for held in call.args[:1]]
        return _deeper([*given, *added_later(call)], rest)
    if (
        name == "torch.nn.ModuleDict"
        and call.args
        and isinstance(call.args[0], ast.Dict | ast.DictComp)
    ):
        return [Part(call.args[0], path), *_deeper(added_later(call), rest)]
    column = rest[0] if rest and isinstance(rest[0], int) else None
    if name == "builtins.enumerate" and column == 1:
        return [Part(argument(call, 0), (None, *rest[1:]))]
    if name == "builtins.zip" and column is not None and (given_column := argument(call, column)):
        return [Part(given_column, (None, *rest[1:]))]
    method = None if name or call.args else method_name(call)
    if (method == "values" or (method == "items" and column == 1)) and _is_container(call):
        return [Part(receiver(call), (None, *rest[method == "items" :]))]
    return None


def taken_from(node: ast.AST, path: Path) -> Sequence[Part] | None:
    """One step back from `xs[0]`, `xs.pop()`, `xs.get(key, fallback)` or `next(xs)`."""
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice | ast.Tuple):
        return [Part(node.value, (key_of(node.slice), *path))]
    if not isinstance(node, ast.Call):
        return None
    if method_name(node) in _TAKING and _is_container(receiver(node)):
        taken = Part(receiver(node), (key_of(argument(node, 0)), *path))
        missing = [OUTSIDE] if method_name(node) == "get" else []
        return [taken, *([Part(fallback, path) for fallback in node.args[1:]] or missing)]
    if len(node.args) == 1 and qualified_name(node.func) == "builtins.next":
        return [Part(node.args[0], (None, *path))] if _is_container(node.args[0]) else None
    return None


def elements_for(parameter: ast.arg) -> list[Part]:
    """What a function is called with by `map` or `filter`, or as a sorting key."""
    function = function_of(parameter)
    if parameter not in parameters(function) or class_of(function):
        return []
    mentions = [function] if isinstance(function, ast.Lambda) else near_readers(function)
    at = parameters(function).index(parameter)
    sources = [_iterated_with(mention, at) for mention in mentions]
    return [Part(source, (None,)) for source in sources if source]


def _iterated_with(function: ast.AST, at: int) -> ast.expr | None:
    call = call_given(function)
    name = qualified_name(call.func) if call else None
    if call and name in ("builtins.map", "builtins.filter"):
        return argument(call, at + 1)
    return call.args[0] if call and name in _TAKING_A_KEY and len(call.args) == 1 else None


def added_later(container: ast.AST) -> list[Part]:
    """What is appended to or stored in a new container, under the name that it is first given."""
    return [part for holder in first_holders(container) for part in added_through(holder)]


def added_through(holder: ast.AST) -> list[Part]:
    """The same for one variable or attribute."""
    added: list[Part] = []
    for use in _direct_reads(holder):
        above, call = parent(use), method_called_on(use)
        if call and call.args and method_name(call) in (*_ADDING, "extend"):
            added.append(Part(call.args[-1], (None,) if method_name(call) == "extend" else ()))
        elif isinstance(above, ast.Subscript) and above.value is use and not is_read(above):
            added += [part for part in flow.assigned(above) if isinstance(part.node, ast.expr)]
        elif isinstance(above, ast.AugAssign) and above.target is use:
            added.append(Part(above.value, (None,)))
    return added


def first_holders(container: ast.AST) -> list[ast.expr]:
    """`a` in `a = []`, and in `a, b = [], []`."""
    above = parent(container)
    if isinstance(above, ast.Assign | ast.AnnAssign) and above.value is container:
        return above.targets if isinstance(above, ast.Assign) else [above.target]
    if isinstance(above, ast.Tuple) and isinstance(statement := parent(above), ast.Assign):
        rows = [getattr(target, "elts", ()) for target in statement.targets]
        index = index_in(above, container)
        return [row[index] for row in rows if len(row) == len(above.elts)]
    return []


def _direct_reads(target: ast.AST) -> Sequence[ast.AST]:
    if isinstance(target, ast.Name):
        return near_readers(target)
    return attributes.reads_in_class(target) if isinstance(target, ast.Attribute) else ()


def into_expression(above: ast.AST, node: ast.AST, path: Path) -> list[Part]:
    """One step on, where the expression around a value packs it up or takes it out."""
    if isinstance(above, ast.Tuple | ast.List) and is_read(above):
        return [Part(above, (index_in(above, node), *path))]
    if isinstance(above, Comprehension):
        return [Part(above, (None, *path))]
    if isinstance(above, ast.Dict) and node in above.values:
        name = above.keys[above.values.index(node)]
        return [Part(above, (key_of(name), *path) if name else path)]
    if not path:
        return []
    reordered = (None, *path[1:])
    if isinstance(above, ast.Subscript) and above.value is node and is_read(above):
        if isinstance(above.slice, ast.Slice):
            return [Part(above, reordered)]
        return _taken(above, key_of(above.slice), path)
    if isinstance(above, ast.Starred) and is_read(above):
        return [Part(parent(above), reordered)]
    if isinstance(above, ast.BinOp) and _is_container(node):
        return [Part(above, reordered)]
    return _out_by_name(above, path) if isinstance(above, ast.Attribute) else []


def _taken(taker: ast.AST, key: Key, path: Path) -> list[Part]:
    return [Part(taker, path[1:])] if can_match(key, path[0]) else []


def _out_by_name(member: ast.Attribute, path: Path) -> list[Part]:
    """Through a container's method, or a named tuple's field."""
    call = call_of(member)
    if call is None:
        fields = _fields(member.value) if is_read(member) else ()
        return _taken(member, fields.index(member.attr), path) if member.attr in fields else []
    if member.attr in _TAKING:
        return _taken(call, key_of(argument(call, 0)), path)
    ways = {"copy": path, "values": (None, *path[1:]), "items": (None, 1, *path[1:])}
    return [Part(call, ways[member.attr])] if member.attr in ways else []


def _fields(record: ast.AST) -> tuple[object, ...]:
    value = values.value_of(record)
    found = [kind.keys for kind in some(value, Items) if kind.type == "tuple"]
    return max([*found, *(_declared(own.node) for own in some(value, Instance))], default=())


def _declared(cls: ast.ClassDef) -> tuple[object, ...]:
    """The fields of a dataclass, a `NamedTuple`, or a class derived from a named tuple."""
    bases = [base for base in cls.bases if isinstance(base, ast.Call)]
    inherited = (name for base in bases for name in field_names(argument(base, 1)))
    own = (last_name(vars(each)["target"]) for each in cls.body if declares_field(each))
    return (*inherited, *own)


def into_call(call: ast.Call, given: ast.AST, path: Path) -> list[Part]:
    """One step on from an argument of a function that is not the project's."""
    name, named = qualified_name(call.func), getattr(parent(given), "arg", None)
    if name in ("builtins.dict", "torch.nn.ModuleDict"):
        return [Part(call, (named, *path) if named else path)] if named or path else []
    if name is None:
        return _into_method(call, given, path) or _into_record(call, given, path)
    if not path:
        return []
    if name in _SAME_ELEMENTS:
        return [Part(call, (None, *path[1:]))]
    if name == "builtins.zip" and given in call.args:
        return [Part(call, (None, call.args.index(given), *path[1:]))]
    ways = {"builtins.enumerate": (None, 1, *path[1:]), "builtins.next": path[1:]}
    return [Part(call, ways[name])] if name in ways else []


def _into_method(call: ast.Call, given: ast.AST, path: Path) -> list[Part]:
    method = method_name(call)
    found = [Part(call, path)] if method in _TAKING and call.args[1:] == [given] else []
    if method in ("append", "insert", "setdefault") and call.args[-1:] == [given]:
        found += put_into(receiver(call), (None, *path))
    elif method in ("extend", "update") and path:
        found += put_into(receiver(call), (None, *path[1:]) if method == "extend" else path)
    return found


def _into_record(call: ast.Call, given: ast.AST, path: Path) -> list[Part]:
    fields = _fields(call) if _may_make_record(call) else ()
    named = getattr(parent(given), "arg", None)
    if fields and given in call.args:
        return [Part(call, (call.args.index(given), *path))]
    return [Part(call, (fields.index(named), *path))] if named in fields else []


def _may_make_record(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) or (last_name(call.func) or "")[:1].isupper()


def put_into(container: ast.AST, path: Path) -> list[Part]:
    """Every read of a container, once something has been stored in it at this path."""
    holders = flow.bindings_of(container) if isinstance(container, ast.Name | ast.Attribute) else ()
    return [
        Part(read, path)
        for holder in holders
        if not isinstance(holder, ast.Call)
        for read in flow.reads_of(holder)
    ]
