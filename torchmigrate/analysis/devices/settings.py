"""A program's settings under its default options, on a machine with or without CUDA."""

import ast
import re
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from torchmigrate.analysis import flow
from torchmigrate.analysis.attributes import set_by_name, stores_on_others
from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.conditions import COMPARISONS, negated
from torchmigrate.analysis.library.tables import agreed
from torchmigrate.analysis.memo import derived, memo, recursive
from torchmigrate.analysis.names import is_call_of, qualified_name
from torchmigrate.analysis.options import declarations_near, later_default, option_declared_by
from torchmigrate.analysis.parts import OUTSIDE, Part
from torchmigrate.analysis.passing import default_of
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    argument,
    assigned_value,
    call_given,
    enclosing,
    is_method_call,
    is_read,
    keyword,
    last_name,
    literal,
    method_name,
    parent,
    position,
    project_of,
    source_of,
    statement_of,
)
from torchmigrate.sources.project import Project

Machine = Literal["cuda", "cpu"]
Constants = frozenset[Any]
"""The constants that an expression can be. NOT_LITERAL stands for any other value."""

ANYTHING: Constants = frozenset([NOT_LITERAL])
_MAX_CONSTANTS = 8
_Node = TypeVar("_Node", bound=ast.AST)
_OPTION_THAT_IS_ON = re.compile(
    rb"""add_argument\(\s*['"]-[^)]*(?:cuda|gpu)[^)]*(?:default ?= ?True|store_false)"""
    rb"|set_defaults\([^)]*(?:cuda|gpu)\w* ?= ?True"
)


def truth_on(test: ast.AST, machine: Machine) -> bool | None:
    """None unless the test always comes out the same way."""
    return agreed(None if each is NOT_LITERAL else bool(each) for each in setting_on(test, machine))


@recursive(empty=frozenset(), too_deep=ANYTHING)
def setting_on(node: ast.AST, machine: Machine) -> Constants:
    """A `torch.device` counts as the string that it is made of."""
    if (value := literal(node)) is not NOT_LITERAL:
        return frozenset([value])
    if operand := negated(node):
        found = setting_on(operand, machine)
        return frozenset(each if each is NOT_LITERAL else not each for each in found)
    if qualified_name(node) == "torch.cuda.is_available":
        return frozenset([True])
    if isinstance(node, ast.BoolOp):
        return _short_circuit(node, machine)
    if isinstance(node, ast.Compare):
        return _compared(node, machine)
    if isinstance(node, ast.IfExp) and (taken := truth_on(node.test, machine)) is not None:
        return setting_on(node.body if taken else node.orelse, machine)
    if isinstance(node, ast.Call) and (name := qualified_name(node.func)):
        return _called(name, node, machine)
    if machine == "cpu" and _is_off_unless_asked(node):
        return ANYTHING  # Its callers could only show that it is on, and are costly to find.
    found = frozenset().union(*(_given(each, machine) for each in sources_of_setting(node)))
    return found if len(found) <= _MAX_CONSTANTS else ANYTHING


def _is_off_unless_asked(node: ast.AST) -> bool:
    """A tensor's `is_cuda`, or a parameter such as `cuda=False` that no call names with `True`."""
    if not isinstance(node, ast.Name):
        return last_name(node) == "is_cuda" and not class_of_self(getattr(node, "value", node))
    given = [binding for binding in definitions(node) if isinstance(binding, ast.arg)]
    is_off = any(repr(literal(default_of(parameter))) in ("False", "-1") for parameter in given)
    turned_on = node.id.encode() + rb" ?= ?True *[,)]"
    return is_off and not any(project_of(node).matching(node.id, turned_on))


def is_on_in_some_script(flag: ast.AST) -> bool:
    """Whether an option or an entry that is on reaches it, whatever other callers give."""
    if isinstance(flag, ast.Compare) and literal(flag.comparators[0]) is True:
        return isinstance(flag.ops[0], ast.Is | ast.Eq) and is_on_in_some_script(flag.left)
    if _is_entry(flag):
        return any(literal(given) is True for given in sources_of_setting(flag))
    if not isinstance(flag, ast.Name | ast.Attribute) or not _declares_cuda_on(project_of(flag)):
        return False
    made = filter(None, makers_of_setting(flag))
    return any(_is_option(each) and _given(each, "cpu") == {True} for each in made)


def _is_option(node: ast.AST) -> bool:
    return method_name(node) == "add_argument" or method_name(call_given(node)) == "set_defaults"


@memo
def _declares_cuda_on(project: Project) -> bool:
    return any(_OPTION_THAT_IS_ON.search(code) for _, code in project.containing("add_argument"))


@recursive(empty=False, too_deep=False)
def defaults_to_on(flag: ast.AST) -> bool:
    """Whether it is a parameter such as `cuda=True`, or is given one."""
    stores = flow.bindings_of(flag) if isinstance(flag, ast.Name | ast.Attribute) else ()
    if len(stores) != 1:
        return False
    if isinstance(stores[0], ast.arg):
        if literal(default_of(stores[0])) is True:
            return True
        passed = () if _is_off_unless_asked(flag) else flow.assigned(stores[0])
        return any(isinstance(given, ast.Name) and defaults_to_on(given) for given, _ in passed)
    given = assigned_value(stores[0])
    return isinstance(given, ast.Name) and defaults_to_on(given)


@derived
def is_left_on(flag: ast.AST) -> bool:
    """The same, where no call in the project gives it another value."""
    return defaults_to_on(flag) and all(
        made is None or literal(made) is True for made in makers_of_setting(flag)
    )


def _short_circuit(node: ast.BoolOp, machine: Machine) -> Constants:
    deciding = isinstance(node.op, ast.Or)
    truths = [truth_on(operand, machine) for operand in node.values]
    if deciding in truths:
        return frozenset([deciding])
    return ANYTHING if None in truths else frozenset([not deciding])


def _compared(node: ast.Compare, machine: Machine) -> Constants:
    compare = COMPARISONS.get(type(node.ops[0]))
    left, right = setting_on(node.left, machine), setting_on(node.comparators[0], machine)
    if not compare or len(node.ops) > 1 or NOT_LITERAL in left | right:
        return ANYTHING
    try:
        return frozenset(compare(first, second) for first in left for second in right)
    except TypeError:
        return ANYTHING


def _called(name: str, call: ast.Call, machine: Machine) -> Constants:
    if name in ("torch.cuda.is_available", "torch.cuda.device_count"):
        return frozenset([int(machine == "cuda")])
    if name in ("torch.device", "builtins.bool") and call.args:
        return setting_on(call.args[0], machine)
    return ANYTHING


def _given(source: ast.AST | None, machine: Machine) -> Constants:
    if source is None:
        return ANYTHING
    if not is_method_call(source, "add_argument"):
        return setting_on(source, machine)
    if default := argument(source, None, "default"):
        return ANYTHING if _is_parsed(default, source) else setting_on(default, machine)
    action = literal(argument(source, None, "action"))
    if action in ("store_true", "store_false"):
        return frozenset([action == "store_false"])
    return ANYTHING if keyword(source, "required") else frozenset([None])


def _is_parsed(default: ast.expr, declaration: ast.Call) -> bool:
    """argparse passes a default that is a string through `type`."""
    converter = argument(declaration, None, "type")
    converts = converter is not None and qualified_name(converter) != "builtins.str"
    return converts and isinstance(literal(default), str)


def sources_of_setting(node: ast.AST) -> Sequence[ast.AST | None]:
    """One step back: expressions, `add_argument` calls, and None for what cannot be seen."""
    parts = flow.producers(node) if _is_entry(node) else flow.origins(node)
    declared: Sequence[ast.AST] = ()
    if parts is None and isinstance(node, ast.Attribute) and not class_of_self(node.value):
        stores = [store for store in _namespace_stores(node) if _may_precede(store, node)]
        parts = [part for store in stores for part in flow.assigned(store)]
        named = _nearest(set_by_name(project_of(node), node.attr), node)
        named = [call for call in named if _may_precede(call, node)]
        parts += [Part(call.args[2]) for call in named]
        if all(enclosing(store, ast.If) for store in (*stores, *named)):
            declared = _defaults_of(node.attr, node)
    elif option := _option_in_dict(node, parts or ()):
        return _defaults_of(option, node) or [None]
    return [*declared, *(None if path else given for given, path in parts or ())] or [None]


def _defaults_of(option: str, read: ast.AST) -> Sequence[ast.AST]:
    calls = _nearest(declarations_near(source_of(read), option), read)
    return [*dict.fromkeys(later_default(call, option) or call for call in calls)]


def _option_in_dict(read: ast.AST, parts: Sequence[Part]) -> str | None:
    """`cuda` in `vars(args)["cuda"]`, unless the file overrules it."""
    holder, path = parts[0] if len(parts) == 1 else OUTSIDE
    if not _is_entry(read) or len(path) != 1 or not is_call_of(holder, "builtins.vars"):
        return None
    option = str(path[0])
    is_set = re.search(rf"\b{re.escape(option)}(['\"]\])? =[^=]", source_of(read).text)
    return None if is_set else option


def _is_entry(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(literal(node.slice), str)


def makers_of_setting(node: ast.AST) -> list[ast.AST | None]:
    """`flow.producers`, and on through the attributes of parsed options."""
    found: dict[ast.AST | None, None] = {}
    starts = [node]
    for start in starts:
        for made, _ in flow.producers(start):
            earlier = sources_of_setting(made) if isinstance(made, ast.Attribute) else [None]
            starts += [each for each in earlier if each and each not in starts]
            found |= {made: None} if None in earlier else {}
    return list(found)


def _namespace_stores(read: ast.Attribute) -> Sequence[ast.AST]:
    """Such as `args.cuda = ...`, which adds to the parsed options or overrules one."""
    return _nearest(stores_on_others(read.attr, read), read)


def _may_precede(store: ast.AST, read: ast.AST) -> bool:
    if statement_of(store) is statement_of(read):
        return False
    same_scope = enclosing(store, ast.FunctionDef) is enclosing(read, ast.FunctionDef)
    return not (
        same_scope and source_of(store) is source_of(read) and position(store) > position(read)
    )


def _nearest(nodes: Sequence[_Node], to: ast.AST) -> Sequence[_Node]:
    """Each script of a project has options of its own."""
    return [node for node in nodes if source_of(node) is source_of(to)] or nodes


def reads_of_setting(value: ast.AST) -> Sequence[ast.Attribute]:
    """The reads of an option with this default, or of a class's or namespace's attribute."""
    above, declaration = parent(value), call_given(value)
    source = value
    if isinstance(above, ast.Assign):
        in_class = isinstance(parent(above), ast.ClassDef)
        targets = [each for each in above.targets if in_class or isinstance(each, ast.Attribute)]
        names = {last_name(target) or "" for target in targets}
    elif declaration and method_name(declaration) == "add_argument":
        names = {option_declared_by(declaration)} - {""}
        source = declaration if argument(declaration, None, "default") is value else value
    else:
        return ()
    return [
        read
        for name in sorted(names)
        for read in project_of(value).attributes_named(name)
        if is_read(read) and source in sources_of_setting(read)
    ]
