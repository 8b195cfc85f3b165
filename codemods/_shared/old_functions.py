"""Rewrites a torch function that is gone, in every form that code uses it.

A call becomes plain torch code where its arguments and the use of its result allow. Otherwise it
goes to a helper with the old signature, as does a reference that is not called on the spot.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from torchmigrate.analysis.constructors import constructions_through
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.release_guards import is_for_other_releases, is_guarded
from torchmigrate.analysis.scopes import scope_of
from torchmigrate.analysis.signatures import Given, bind, spellings
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    call_of,
    keyword,
    literal,
    parent,
    project_of,
    receiver,
    text_of,
    unpacks_arguments,
)
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.values import tensor_ranks
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import unused_import
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, Helper, replace

Rewrite = Callable[[Given], Code | None]

COPY_TO_OUTPUTS = Helper(
    "copy_to_outputs",
    '''
def copy_to_outputs(results, out):
    """Resize and fill the tensors of an `out=` argument."""
    pairs = [(out, results)] if torch.is_tensor(out) else zip(out or (), results)
    for buffer, result in pairs:
        buffer.resize_(result.shape).copy_(result)
    return results if out is None else out
''',
)


class OldFunction(NamedTuple):
    """`whole` writes the call anew; `first` does where only the first of a pair is used.

    `helper` is any function that takes the old arguments and gives the old result.
    `is_ours` tells, from a method call's arguments, that an unknown receiver must be a tensor.
    `may_be_ours` is false where even a receiver that is used like a tensor must be something else.
    A function that `works_until` a release is only advice for targets before that one.
    """

    name: str
    signature: str
    helper: Helper | Code | None = None
    whole: Rewrite = lambda given: None
    first: Rewrite = lambda given: None
    first_field: str = "solution"
    required: int = 1
    is_ours: Callable[[Given], bool] = lambda given: False
    may_be_ours: Callable[[Given], bool] = lambda given: True
    works_until: str | None = None


def always(given: Given) -> bool:
    return True


def subscribe(codemod: Codemod, *functions: OldFunction) -> None:
    for old in functions:
        names = [f"{owner}.{old.name}" for owner in ("torch", "torch.Tensor", "torch.functional")]
        codemod.on_reference(*names)(partial(_reference, codemod, old))
        codemod.on_method(old.name)(partial(_method, codemod, old))
        if codemod.effect is Effect.CRASH and old.name != "fft" and not old.works_until:
            codemod.on_import(names[0])(_imported)


def flag(given: Given, name: str, default: bool) -> bool | None:
    """A boolean argument; None if it is only known at run time."""
    value = literal(given[name]) if name in given else default
    return None if value is NOT_LITERAL else bool(value)


def options(given: Given, *names: str, **renamed: str) -> list[ast.expr | Code]:
    """Those of the arguments that were given, as keywords."""
    pairs = {**dict(zip(names, names, strict=True)), **renamed}
    return [Code(f"{new}={{it}}", it=given[old]) for old, new in pairs.items() if old in given]


def is_matrix(node: ast.expr) -> bool:
    ranks = tensor_ranks(node)
    return bool(ranks) and all((rank or 0) >= 2 for rank in ranks)


def _imported(alias: ast.alias) -> Outcomes:
    return unused_import(alias, f"`torch.{alias.name}` was removed")


def _reference(codemod: Codemod, old: OldFunction, node: ast.expr) -> Outcomes:
    call = call_of(node)
    if call:
        yield from _outcome(codemod, old, call, partial(_call_edits, old, call))
    elif old.helper and not _may_be_module(old, node):
        helper = old.helper
        yield from _outcome(codemod, old, node, lambda: [replace(node, "{new}", new=helper)])


def _may_be_module(old: OldFunction, node: ast.expr) -> bool:
    if isinstance(parent(node), ast.Attribute):
        return True
    return old.name == "fft" and not any(constructions_through(node))


def _method(codemod: Codemod, old: OldFunction, call: ast.Call) -> Outcomes:
    given = bind(call, old.signature, receiver(call))
    fits = unpacks_arguments(call) or (given is not None and len(given) >= old.required)
    if not fits or not old.may_be_ours(given or {}):
        return
    if is_tensor_method(call, if_unknown=old.is_ours(given or {})):
        yield from _outcome(codemod, old, call, partial(_call_edits, old, call, receiver(call)))


def _outcome(
    codemod: Codemod, old: OldFunction, at: ast.expr, build: Callable[[], list[Edit]]
) -> Iterator[Fix | Report]:
    works = old.works_until and not project_of(at).targets_at_least(old.works_until)
    is_advice = works or codemod.effect is Effect.ADVICE
    if is_guarded(at) if is_advice else is_for_other_releases(at):
        return
    message = f"`torch.{old.name}` " + ("is deprecated" if is_advice else "was removed")
    if edits := build():
        yield Fix(at, message, *edits, effect=Effect.ADVICE if is_advice else None)
    elif not is_advice:
        remedy = f"rewrite this form by hand; see `torchmigrate explain {codemod.name}`"
        yield Report(at, message, remedy)


def _call_edits(old: OldFunction, call: ast.Call, *leading: ast.expr) -> list[Edit]:
    given = bind(call, old.signature, *leading)
    if given is None and not unpacks_arguments(call):
        return []
    needed = list(dict.fromkeys(spellings(old.signature).values()))[: old.required]
    is_plain = "#" not in text_of(call) or not old.helper
    if given and "out" not in given and is_plain and given.keys() >= set(needed):
        place = _first_only(call, old.first_field)
        if place and (code := old.first(given)):
            return place(code)
        if code := old.whole(given):
            return [replace(call, code)]
    return _through_helper(old, old.helper, call, *leading) if old.helper else []


def _first_only(call: ast.Call, field: str) -> Callable[[Code], list[Edit]] | None:
    """How to put one value where the code takes a pair and keeps only its first."""
    above = parent(call)
    if isinstance(above, ast.Attribute) and above.attr == field:
        return lambda code: [replace(above, code)]
    if isinstance(above, ast.Subscript) and above.value is call and literal(above.slice) == 0:
        return lambda code: [replace(above, code)]
    if isinstance(above, ast.Assign) and len(above.targets) == 1:
        pair = above.targets[0]
        if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 and _is_dropped(pair.elts[1]):
            kept = pair.elts[0]
            return lambda code: [replace(pair, "{kept}", kept=kept), replace(call, code)]
    return None


def _is_dropped(target: ast.expr) -> bool:
    if not isinstance(target, ast.Name) or readers(target):
        return False
    return target.id == "_" or isinstance(scope_of(target), ast.FunctionDef)


def _through_helper(
    old: OldFunction, helper: Helper | Code, call: ast.Call, *leading: ast.expr
) -> list[Edit]:
    names, out = spellings(old.signature), keyword(call, "out")
    kept = [each for each in call.keywords if each is not out]
    renamed = {each.arg: names[each.arg] for each in kept if each.arg and each.arg in names}
    renamed = {name: new for name, new in renamed.items() if name != new}
    if leading or out or renamed:
        named = [
            Code(f"{renamed[each.arg]}={{it}}", it=each.value) if each.arg in renamed else each
            for each in kept
        ]
        code = Code("{helper}({given})", helper=helper, given=[*leading, *call.args, *named])
        if out:
            code = Code("{copy}({code}, {out})", copy=COPY_TO_OUTPUTS, code=code, out=out)
        return [replace(call, code)]
    return [replace(call.func, "{helper}", helper=helper)]
