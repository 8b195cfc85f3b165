"""A move between devices copied, and `.to("cpu")` on a CPU does not. This tells where it shows."""

import ast
from collections.abc import Sequence
from itertools import chain

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.placed import Trail, is_on_cpu, sources_of, where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.memo import derived
from torchmigrate.analysis.names import is_call_of, qualified_name
from torchmigrate.analysis.scopes import definitions, running_scope
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing_loop,
    is_inside,
    is_repeatable,
    last_name,
    method_name,
    parent,
    position,
    receiver,
    same_code,
    targets_of,
)
from torchmigrate.analysis.tensors.memory import is_altered, storage_of, views_around
from torchmigrate.analysis.torch_names import PARAMETER

_MAX_ALIASES = 60
# The assignments that reach one read travel on together, so a few lead to the reads after it.
_MAX_HOLDERS = 12


def is_unregistered(move: ast.Call) -> bool:
    """`nn.Parameter(x).cuda()` gave a plain tensor, unless `x` was on CUDA already."""
    made = receiver(move)
    return is_call_of(made, PARAMETER) and not any(
        where(data) & Where.PLACED for data in made.args[:1]
    )


def must_copy(move: ast.Call) -> bool:
    if is_unregistered(move):
        return True
    return sharing_shows(move) and not where(receiver(move)) & (Where.PLACED | Where.WEIGHTS)


def copy_flag(move: ast.Call) -> str:
    """`.cuda()` gave back a tensor that was there already, as state or an argument may be."""
    tensor = receiver(move)
    if is_unregistered(move) or not is_repeatable(tensor) or is_on_cpu(tensor):
        return "True"
    is_lent = any(isinstance(node, ast.arg | ast.Attribute) for node in sources_of(Trail(tensor)))
    return f'{ast.unparse(tensor)}.device.type == "cpu"' if is_lent else "True"


def move_options(move: ast.Call) -> dict[str, ast.expr | str]:
    """The keywords for the `.to(...)` that takes the place of `.cuda(...)` or `.type(...)`."""
    options: dict[str, ast.expr | str] = {"copy": copy_flag(move)} if must_copy(move) else {}
    if non_blocking := argument(move, 1):
        options["non_blocking"] = non_blocking
    return options


def sharing_shows(move: ast.Call) -> bool:
    """Whether code edits the moved tensor or its original in place, and can see the other."""
    original = storage_of(receiver(move))
    if original is None or moves_module(move):
        return False
    others = _later_reads(original, move)
    if any(map(_edits, _aliases(move))):
        return bool(others) or _outlives_scope(original, move)
    if _is_collected(move):
        return any(map(_edits, _refills(original, move)))
    # A function that refills a tensor may run again while its last result is still in use.
    crosses_call = running_scope(original) is not running_scope(move) or any(
        isinstance(parent(use), ast.Return) for use in _aliases(move)
    )
    is_refilled = crosses_call and any(map(_edits, _refills(original, move)))
    return _is_kept(move) and (is_refilled or _edit_any(others))


def is_edited_later(view: ast.Call) -> bool:
    """Whether code goes on to write to the array whose memory `torch.from_numpy` shares."""
    original = storage_of(view)
    return original is not None and _edit_any(_later_reads(original, view))


def _edit_any(reads: Sequence[ast.AST]) -> bool:
    return any(_edits(use) for read in reads for use in views_around(read))


@derived
def _aliases(move: ast.Call) -> Sequence[ast.AST]:
    found: dict[ast.AST, None] = {}
    starts: list[ast.AST] = [move]
    for start in starts:
        for use in flow.consumers(start):
            new = [view for view in views_around(use) if view not in found]
            found.update(dict.fromkeys(new))
            starts += new[1:] if len(starts) < _MAX_ALIASES else ()
    return list(found)


@derived
def _edits(use: ast.AST) -> bool:
    """Also by making it a weight, which training edits."""
    above = parent(use)
    if is_altered(use) or any(
        type(it) is ast.Attribute and it.attr == "data" for it in targets_of(above)
    ):
        return True
    is_listed = isinstance(above, ast.List | ast.Tuple)
    call = call_given(above if is_listed else use)
    name = (qualified_name(call.func) if call else None) or ""
    if is_listed or not call:
        return name.startswith("torch.optim.")
    takes_over = name == PARAMETER or (name.startswith("torch.") and name.endswith("_"))
    return takes_over and call.args[:1] == [use]


def _is_collected(move: ast.Call) -> bool:
    """Whether a list keeps the copy, as a replay memory does."""
    return any(
        method_name(call_given(use) or call_given(parent(use))) == "append"
        for use in _aliases(move)
    )


def _refills(original: ast.Name | ast.Attribute, move: ast.Call) -> list[ast.AST]:
    """The uses of the original's memory, but for those that only prepare a new one each time."""
    makers = [maker for maker, path in flow.producers(original) if maker and not path]
    updated = [maker.target for maker in makers if isinstance(maker, ast.AugAssign)]
    loop = enclosing_loop(move)
    lasting = [
        maker
        for maker in makers
        if running_scope(maker) is not running_scope(move) or (loop and not is_inside(maker, loop))
    ]
    if not any(type(maker) is not ast.AugAssign for maker in lasting):
        carried = [each for each in updated if type(each) is ast.Name and each in definitions(each)]
        return [
            *carried,
            *(use for read in _later_reads(original, move) for use in views_around(read)),
        ]
    homes = {running_scope(maker) for maker in lasting} - {running_scope(move)}
    reads = dict.fromkeys(chain.from_iterable(map(flow.consumers, lasting)))
    uses = [view for read in reads for view in views_around(read)]
    return [use for use in (*uses, *updated) if running_scope(use) not in homes or use in updated]


def _later_reads(original: ast.Name | ast.Attribute, move: ast.Call) -> list[ast.AST]:
    holders = [each for each in flow.bindings_of(original) if not isinstance(each, ast.Call)]
    return [
        read
        for read in dict.fromkeys(chain.from_iterable(map(flow.reads_of, holders[:_MAX_HOLDERS])))
        if read is not original
        and (running_scope(read) is not running_scope(move) or position(read) > position(move))
    ]


def _outlives_scope(original: ast.Name | ast.Attribute, move: ast.Call) -> bool:
    """Whether a caller, an object or the next turn of a loop can see the original."""
    if isinstance(original, ast.Attribute):
        return not any(same_code(each, original) for each in targets_of(parent(move)))
    loop = enclosing_loop(move)
    return any(
        not isinstance(parent(binding), ast.Assign)
        or running_scope(binding) is not running_scope(move)
        or (loop is not None and not is_inside(binding, loop))
        or storage_of(vars(parent(binding))["value"]) is not None
        for binding in flow.bindings_of(original)
    )


def _is_kept(move: ast.Call) -> bool:
    """Whether the copy gets a name of its own, and so may be read after the original changes."""
    return any(
        type(use) in (ast.Name, ast.Attribute) and last_name(use) != "data"
        for use in _aliases(move)
    )
