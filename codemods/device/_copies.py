"""A move between devices copied, and `.to("cpu")` on a CPU does not. This tells where it shows."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.placed import Where, where
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions, running_scope
from torchmigrate.analysis.syntax import (
    Loop,
    ancestors,
    argument,
    call_given,
    is_inside,
    is_read,
    last_name,
    method_called_on,
    method_name,
    parent,
    position,
    receiver,
    same_code,
)
from torchmigrate.analysis.tensors.usage import edits_its_input, is_stored_into
from torchmigrate.analysis.torch_names import WRAPPERS

from ._buffers import is_parameter

_VIEWS = {"view", "view_as", "reshape", "squeeze", "unsqueeze", "t", "transpose", "permute",
          "narrow", "expand", "expand_as", "contiguous", "detach", "float", "flatten",
          "numpy"}  # fmt: skip
_SHARING = {"torch.from_numpy", "torch.as_tensor", *WRAPPERS}
_MAX_ALIASES = 60


def is_unregistered(move: ast.Call) -> bool:
    """`nn.Parameter(x).cuda()` gave a plain tensor, unless `x` was on CUDA already."""
    made = receiver(move)
    if not isinstance(made, ast.Call) or not is_parameter(made):
        return False
    return not any(where(data) & Where.PLACED for data in made.args[:1])


def must_copy(move: ast.Call) -> bool:
    if is_unregistered(move):
        return True
    return sharing_shows(move) and not where(receiver(move)) & (Where.PLACED | Where.WEIGHTS)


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
    return any(_edits(use) for read in reads for use in _views(read))


def storage_of(node: ast.expr) -> ast.Name | ast.Attribute | None:
    """The variable whose memory an expression shares; None for a new tensor."""
    if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data"):
        return storage_of(node.value)
    if isinstance(node, ast.Call) and qualified_name(node.func) in _SHARING and node.args:
        return storage_of(node.args[0])
    if isinstance(node, ast.Call) and method_name(node) in _VIEWS:
        return storage_of(receiver(node))
    if isinstance(node, ast.Call):
        results = (part.node for part in flow.origins(node) or () if not part.path)
        return next((each for each in results if isinstance(each, ast.Attribute)), None)
    return node if isinstance(node, ast.Name | ast.Attribute) else None


def _views(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    above, method, call = parent(node), method_called_on(node), call_given(node)
    if method and method_name(method) in _VIEWS:
        yield from _views(method)
    elif call and qualified_name(call.func) in _SHARING:
        yield from _views(call)
    elif getattr(above, "value", None) is node and is_read(above):
        yield from (
            _views(above) if type(above) is ast.Subscript or last_name(above) == "data" else ()
        )


def _aliases(move: ast.Call) -> Sequence[ast.AST]:
    found: dict[ast.AST, None] = {}
    starts: list[ast.AST] = [move]
    for start in starts:
        for use in flow.consumers(start):
            new = [view for view in _views(use) if view not in found]
            found.update(dict.fromkeys(new))
            starts += new[1:] if len(starts) < _MAX_ALIASES else ()
    return list(found)


def _edits(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if is_stored_into(use):
        return True
    if isinstance(above, ast.Attribute) and not is_read(above):
        return above.attr in ("requires_grad", "data")
    if isinstance(above, ast.Assign) and type(above.targets[0]) is ast.Attribute:
        return above.targets[0].attr == "data"  # It becomes a weight, which training edits.
    listed = call_given(above) if isinstance(above, ast.List | ast.Tuple) else None
    if listed and (qualified_name(listed.func) or "").startswith("torch.optim."):
        return True
    if call and (
        argument(call, None, "out") is use or (use in call.args and edits_its_input(call))
    ):
        return True
    if call and call.args[:1] == [use] and (qualified_name(call.func) or "").startswith("torch."):
        return is_parameter(call) or str(last_name(call.func)).endswith("_")
    name = method_name(method_called_on(use)) or ""
    return name.endswith("_") and not name.endswith("__")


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
    loop = next((above for above in ancestors(move) if isinstance(above, Loop)), None)
    lasting = [
        maker
        for maker in makers
        if running_scope(maker) is not running_scope(move) or (loop and not is_inside(maker, loop))
    ]
    if not any(type(maker) is not ast.AugAssign for maker in lasting):
        carried = [each for each in updated if type(each) is ast.Name and each in definitions(each)]
        return [*carried, *(use for read in _later_reads(original, move) for use in _views(read))]
    homes = {running_scope(maker) for maker in lasting} - {running_scope(move)}
    reads = dict.fromkeys(chain.from_iterable(map(flow.consumers, lasting)))
    uses = [view for read in reads for view in _views(read)]
    return [use for use in (*uses, *updated) if running_scope(use) not in homes or use in updated]


def _later_reads(original: ast.Name | ast.Attribute, move: ast.Call) -> list[ast.AST]:
    holders = [each for each in flow.bindings_of(original) if not isinstance(each, ast.Call)]
    return [
        read
        for read in dict.fromkeys(chain.from_iterable(map(flow.reads_of, holders)))
        if read is not original
        and (running_scope(read) is not running_scope(move) or position(read) > position(move))
    ]


def _outlives_scope(original: ast.Name | ast.Attribute, move: ast.Call) -> bool:
    """Whether a caller, an object or the next turn of a loop can see the original."""
    if isinstance(original, ast.Attribute):
        return not any(same_code(each, original) for each in getattr(parent(move), "targets", ()))
    loop = next((above for above in ancestors(move) if isinstance(above, Loop)), None)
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
