"""Code that chooses between versions of Python, NumPy or another library, or has a fallback."""

import ast
import re

from torchmigrate.analysis.conditions import attempts_around, conditions_around, recovers_from
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name, referents
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    calls_under,
    is_compound,
    is_read,
    last_name,
    literal,
    parent,
    same_code,
    source_of,
    without_call,
)
from torchmigrate.sources.source import Source

_NAMES_A_VERSION = re.compile(
    r"(?i)version_info|hexversion|__version__|_?(is_?)?py(thon)?_?([23]\w*|ver\w*|major\w*)"
)
_MISSING = {"ImportError", "ModuleNotFoundError", "NameError", "AttributeError"}
_MOST_STATEMENTS_IN_A_PROBE = 3


def has_alternative(node: ast.AST) -> bool:
    """Whether the code around a name is ready for that name to be missing."""
    word = last_name(without_call(node))
    # A flag such as `torch._six.PY3` is migrated to its value.
    is_chosen = any(
        literal(test) is (not outcome) or _tests_version(test, word)
        for test, outcome in conditions_around(node)
    )
    return is_chosen or any(
        _is_probe(attempt, is_name=isinstance(node, ast.Name) and part in attempt.body)
        for attempt, part in attempts_around(node)
        if part in attempt.body or part in attempt.handlers
    )


def is_patched(node: ast.AST) -> bool:
    """Whether the file itself sets the library's name, as `np.float = np.float32` does."""
    used = without_call(node)
    stores = _stores_of(source_of(used), used.attr) if type(used) is ast.Attribute else ()
    name = qualified_name(used) if stores and is_read(used) else None
    return bool(name) and any(same_code(each, used) for each in stores)


@memo
def _stores_of(source: Source, attribute: str) -> list[ast.Attribute]:
    return [each for each in source.index.attributes[attribute] if not is_read(each)]


def is_projects_own(node: ast.AST) -> bool:
    """Whether a name or an import leads into the project, as one of its own `Queue.py` does."""
    return any(not isinstance(referent, str) for referent in referents(node))


def is_excused(node: ast.AST) -> bool:
    """Whether a name that is spelled like a removed one can stay."""
    return is_projects_own(node) or has_alternative(node) or _is_tried_twice(node)


def _is_tried_twice(node: ast.AST) -> bool:
    """A name whose import may fail, used where any failure leads to another way."""
    imports = definitions(node) if isinstance(node, ast.Name) else ()
    return any(map(has_alternative, imports)) and any(
        [part] == attempt.body and any("Exception" in recovers_from(it) for it in attempt.handlers)
        for attempt, part in attempts_around(node)
    )


def _tests_version(test: ast.AST, word: str | None, follow: bool = True) -> bool:
    for node in ast.walk(test):
        name = last_name(node) or ""
        is_sys_version = name == "version" and "sys.version" in referents(node)
        if is_sys_version or _NAMES_A_VERSION.fullmatch(name):
            return True
        if name == "hasattr" and _asks_library(parent(node)):
            return True
        if isinstance(node, ast.Constant) and word and node.value == word:
            return True
        if follow and isinstance(node, ast.Name) and not isinstance(parent(node), ast.Attribute):
            made = [found for found, _ in producers(node) if isinstance(found, ast.expr)]
            if len(made) == 1 and _tests_version(made[0], word, follow=False):
                return True
    return False


def _asks_library(call: ast.AST) -> bool:
    owner = qualified_name(call.args[0]) if isinstance(call, ast.Call) and call.args else None
    return bool(owner and not owner.startswith("torch"))


def _is_probe(attempt: ast.Try, is_name: bool) -> bool:
    """A `try` that catches everything around real work only hides the failure."""
    only_names = not calls_under(*attempt.body)
    is_short = only_names or (
        len(attempt.body) <= _MOST_STATEMENTS_IN_A_PROBE
        and not any(is_compound(each) for each in attempt.body)
    )
    missing = _MISSING - {"AttributeError"} if is_name else _MISSING
    caught = {name for handler in attempt.handlers for name in recovers_from(handler)}
    return bool(is_short and caught & missing) or (only_names and "Exception" in caught)
