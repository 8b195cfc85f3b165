"""Code that supports several releases of PyTorch, and which of its branches the target takes."""

import ast
import re
from collections.abc import Iterator

from torchmigrate.analysis.conditions import (
    COMPARISONS,
    attempts_around,
    conditions_around,
    negated,
    only_imports,
    recovers_from,
)
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.syntax import (
    is_inside,
    last_name,
    literal,
    method_name,
    parent,
    project_of,
    source_of,
    without_call,
)
from torchmigrate.release import Release

# `torch.solve`, `eig`, `symeig` and `lstsq` are not here: they exist, and raise when called.
_ABSENT = re.compile(
    r"torch\.(Tensor\.)?(i?rfft|ifft|gesv|gels|potr[fsi]|pstrf|trtrs|btri\w+|_six|_thnn|legacy)\b"
    r"|torchvision\.(models\.utils|transforms\.(Scale|RandomSizedCrop|functional_(tensor|pil)))\b"
)
_MISSING = {"ImportError", "ModuleNotFoundError", "AttributeError"}
_NAMES_A_RELEASE = re.compile(r"(?i)torch\w*?(version|_greater|_less|_[gl][te]e?_?\d|\d_?\d)")


def is_guarded(node: ast.AST) -> bool:
    """Whether the node is in any branch of a choice between releases."""
    return any(True for _ in _verdicts(node))


def is_for_other_releases(node: ast.AST) -> bool:
    """Whether the target release skips the node, or the code is ready for it to be missing."""
    verdicts = set(_verdicts(node))
    # Old code cannot have foreseen later removals, so a test that we cannot read excuses nothing.
    return False in verdicts or (None in verdicts and not project_of(node).written_before("1.8"))


def never_runs(node: ast.AST) -> bool:
    """Whether a test of the version surely keeps the target from the node; `hasattr` may not."""
    return _is_skipped_by(project_of(node).target, node)


def is_for_later_releases(node: ast.AST) -> bool:
    """Whether a test of the version kept the source release from the node."""
    written_for = project_of(node).source_release.release
    return written_for is not None and _is_skipped_by(written_for, node)


def _is_skipped_by(release: Release, node: ast.AST) -> bool:
    return "__version__" in source_of(node).index.attributes and any(
        _is_torch(test)
        and not any(map(_probed, ast.walk(test)))
        and _outcome(test, release) == (not wanted)
        for test, wanted in conditions_around(node)
    )


def _verdicts(node: ast.AST) -> Iterator[bool | None]:
    """For each guard around the node, whether the target relies on it; None if unclear."""
    for test, wanted in conditions_around(node):
        if _is_about_release(test):
            outcome = _outcome(test, project_of(test).target)
            yield None if outcome is None else outcome == wanted
    for attempt, part in attempts_around(node):
        yield from _attempt(attempt, part, node)


def _attempt(attempt: ast.Try, child: ast.AST, node: ast.AST) -> Iterator[bool]:
    expected = {*_MISSING, "Exception"} if only_imports(attempt) else _MISSING
    fallbacks = [each for each in attempt.handlers if recovers_from(each) & expected]
    if fallbacks and child in attempt.body:
        if only_imports(attempt) or _ABSENT.match(qualified_name(without_call(node)) or ""):
            yield False
    elif child in fallbacks:
        tried = [name for each in attempt.body for name in _library_names(each)]
        if any(name.startswith(("torch", "collections")) for name in tried):
            yield any(map(_ABSENT.match, tried))
    elif child in attempt.handlers and _retries_without_keyword(attempt, child, node):
        yield False


def _retries_without_keyword(attempt: ast.Try, handler: ast.AST, node: ast.AST) -> bool:
    """The same call again under `except TypeError:` serves releases that lack an option."""
    retried = qualified_name(without_call(node))
    tried = (each for statement in attempt.body for each in ast.walk(statement))
    return "TypeError" in map(last_name, ast.walk(handler)) and any(
        isinstance(each, ast.Call) and each.keywords and retried == qualified_name(each.func)
        for each in (tried if retried else ())
    )


def _library_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if name := imported_name(node) if isinstance(node, ast.alias) else qualified_name(node):
            yield name


def _definition(node: ast.expr) -> ast.expr:
    """The one expression that a flag such as `OLD_TORCH` was given."""
    made = producers(node) if isinstance(node, ast.Name) else ()
    found = made[0].node if len(made) == 1 and not made[0].path else None
    return found if isinstance(found, ast.expr) and not is_inside(node, found) else node


def _is_about_release(test: ast.expr, follow: bool = True) -> bool:
    for node in ast.walk(test):
        name = last_name(node) or ""
        if name == "__version__" and (qualified_name(node) or "").startswith("torch"):
            return True
        if _NAMES_A_RELEASE.search(name) or _probed(node):
            return True
        if not follow or not isinstance(node, ast.Name) or isinstance(parent(node), ast.Attribute):
            continue
        if _is_about_release(_definition(node), follow=False):
            return True
    return False


def _probed(node: ast.AST) -> str | None:
    """`torch.name` for `hasattr(torch, "name")`."""
    if isinstance(node, ast.Call) and last_name(node.func) == "hasattr" and len(node.args) == 2:
        owner = qualified_name(node.args[0]) or ""
        return f"{owner}.{literal(node.args[1])}" if owner.startswith("torch") else None
    return None


def _outcome(test: ast.expr, release: Release, depth: int = 0) -> bool | None:
    test = _definition(test) if depth < 4 else test
    if operand := negated(test):
        inner = _outcome(operand, release, depth + 1)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        parts = {_outcome(part, release, depth + 1) for part in test.values}
        decisive = isinstance(test.op, ast.Or)
        return decisive if decisive in parts else None if None in parts else not decisive
    if probed := _probed(test):
        return not _ABSENT.match(probed)
    if isinstance(test, ast.Call) and method_name(test) == "startswith" and _is_torch(test.func):
        prefix = _release_in(test.args[0]) if test.args else None
        return release[: len(prefix)] == prefix if prefix else None
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and _is_torch(test.left):
        other, compare = _release_in(test.comparators[0]), COMPARISONS.get(type(test.ops[0]))
        if other and len(other) > 1 and compare:
            return bool(compare(release[: len(other)], other))
    return None


def _is_torch(version: ast.expr) -> bool:
    return "torch.__version__" in _library_names(_definition(version))


def _release_in(node: ast.expr) -> tuple[int, ...]:
    """The numbers in `"1.8"`, `(1, 8)` or `Version("1.8.0")`."""
    constants = [str(each.value) for each in ast.walk(node) if isinstance(each, ast.Constant)]
    return tuple(map(int, re.findall(r"\d+", " ".join(constants))))[:3]
