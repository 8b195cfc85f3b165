"""The command-line options that the project declares with argparse."""

import ast
import re
from collections.abc import Iterable, Sequence

from torchmigrate.analysis.kinds import BOOL, FLOAT, INT, STR, UNKNOWN, Value, items, union
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    argument,
    last_name,
    literal,
    method_calls,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.sources.project import Project, parsed, parsed_near
from torchmigrate.sources.source import Source

_TYPES = {"int": INT, "float": FLOAT, "str": STR, "bool": BOOL}


def declarations_of(project: Project, option: str) -> Sequence[ast.Call]:
    """The `add_argument` calls whose value is stored as `args.<option>`."""
    return _declarations_in(parsed(_spelling(project, option)), option)


@memo
def declarations_near(source: Source, option: str) -> Sequence[ast.Call]:
    """Those that can be in one program with a file."""
    return _declarations_in(parsed_near(source, _spelling(source.project, option)), option)


@memo
def _spelling(project: Project, option: str) -> list[Source]:
    flag = re.escape(option).replace("_", "[-_]")
    pattern = re.compile(f"""{flag}(?<=[-'"]{flag})['"]""".encode())
    return [source for source, code in project.containing("add_argument") if pattern.search(code)]


def _declarations_in(sources: Iterable[Source], option: str) -> list[ast.Call]:
    return [call for source in sources for call in _by_destination(source).get(option, ())]


@memo
def _by_destination(source: Source) -> dict[str, list[ast.Call]]:
    found: dict[str, list[ast.Call]] = {}
    for call in method_calls(source, "add_argument"):
        found.setdefault(option_declared_by(call), []).append(call)
    return found


def option_declared_by(call: ast.Call) -> str:
    """`no_cuda` for `add_argument("--no-cuda")`. Empty if its name is computed."""
    flags = [flag for flag in map(literal, call.args) if isinstance(flag, str)]
    named = literal(argument(call, None, "dest"))
    if not isinstance(named, str):
        named = min(flags, key=lambda flag: not flag.startswith("--"), default="")
    return named.lstrip("-").replace("-", "_")


def later_default(declaration: ast.Call, option: str) -> ast.expr | None:
    """What `parser.set_defaults(option=...)` puts in place of a declaration's own default."""
    calls = method_calls(source_of(declaration), "set_defaults")
    parser = receiver(declaration)
    own = (call for call in calls if same_code(receiver(call), parser))
    return next(filter(None, (argument(call, None, option) for call in own)), None)


@memo
def option_value(source: Source, option: str) -> Value:
    return union(map(_declared_value, declarations_near(source, option))) or UNKNOWN


def _declared_value(call: ast.Call) -> Value:
    action, converter = literal(argument(call, None, "action")), argument(call, None, "type")
    if action in ("store_true", "store_false"):
        return BOOL
    default = type(literal(argument(call, None, "default"))).__name__
    if converter:
        value = _TYPES.get(last_name(converter) or "", UNKNOWN)
    else:
        value = _TYPES.get(default, STR if argument(call, None, "default") is None else UNKNOWN)
    return items("list", value) if argument(call, None, "nargs") or action == "append" else value
