"""Code that chooses between versions of Python, NumPy or another library, or has a fallback."""

import ast
import re

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name, referents
from torchmigrate.analysis.syntax import Def, ancestors, block_of, last_name, parent

_NAMES_A_VERSION = re.compile(
    r"(?i)version_info|hexversion|__version__|_?(is_?)?py(thon)?_?([23]\w*|ver\w*|major\w*)"
)
_MISSING = {"ImportError", "ModuleNotFoundError", "NameError", "AttributeError"}
_MOST_STATEMENTS_IN_A_PROBE = 3


def has_alternative(node: ast.AST) -> bool:
    """Whether the code around a name is ready for that name to be missing."""
    word = last_name(getattr(node, "func", node))
    child = node
    for above in ancestors(node):
        if isinstance(above, ast.If | ast.IfExp) and child is not above.test:
            if _tests_version(above.test, word):
                return True
        elif isinstance(above, ast.BoolOp) and child is not above.values[0]:
            if _tests_version(above.values[0], word):
                return True
        elif isinstance(above, ast.Try) and (child in above.body or child in above.handlers):
            if _is_probe(above, is_name=isinstance(node, ast.Name) and child in above.body):
                return True
        elif isinstance(above, Def) and isinstance(child, ast.stmt) and _left_early(child, word):
            return True
        child = above
    return False


def is_projects_own(node: ast.AST) -> bool:
    """Whether a name or an import leads into the project, as one of its own `Queue.py` does."""
    return any(not isinstance(referent, str) for referent in referents(node))


def is_excused(node: ast.AST) -> bool:
    """Whether a name that is spelled like a removed one can stay."""
    return is_projects_own(node) or has_alternative(node)


def _left_early(statement: ast.stmt, word: str | None) -> bool:
    block = block_of(statement)
    return any(
        isinstance(earlier, ast.If)
        and isinstance(earlier.body[-1], ast.Return)
        and _tests_version(earlier.test, word)
        for earlier in block[: block.index(statement)]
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
    only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in attempt.body)
    only_names = only_imports or not any(
        isinstance(node, ast.Call) for each in attempt.body for node in ast.walk(each)
    )
    is_short = only_names or (
        len(attempt.body) <= _MOST_STATEMENTS_IN_A_PROBE
        and not any(hasattr(each, "body") for each in attempt.body)
    )
    missing = _MISSING - {"AttributeError"} if is_name else _MISSING
    for handler in attempt.handlers:
        caught = set(map(last_name, ast.walk(handler.type))) if handler.type else {"Exception"}
        expects_it = (is_short and caught & missing) or (only_names and "Exception" in caught)
        if expects_it and not isinstance(handler.body[-1], ast.Raise):
            return True
    return False
