"""The places where torch takes a device, and whether a value gets to one."""

import ast
import re
from collections.abc import Sequence
from typing import cast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.settings import reads_of_setting
from torchmigrate.analysis.kinds import Made, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    last_name,
    literal,
    method_name,
    parent,
)
from torchmigrate.analysis.values import value_of

_TAKE_DEVICE = re.compile(r"torch\.(?!cuda\.|amp\.|autocast|distributed\.|_|backends\.|testing\.)")


def device_argument(call: ast.Call) -> ast.expr | None:
    """What a call of torch's is given as its device. For `.to(x)`, `x` may be a dtype."""
    name = qualified_name(call.func)
    if name in ("torch.device", "torch.set_default_device", "torch.Generator"):
        return argument(call, 0, "device", "type")
    if name == "torch.load":
        return argument(call, 1, "map_location")
    if name:
        return argument(call, None, "device") if _TAKE_DEVICE.match(name) else None
    method = method_name(call) or ""
    if method in ("to", "cuda"):
        return argument(call, 0, "device")
    return argument(call, None, "device") if method.startswith(("new", "to_empty")) else None


def is_known_device(node: ast.expr) -> bool:
    """By its name or its making, since `.to(x)` also takes dtypes and tensors."""
    is_named_so = "device" in str(last_name(node)).lower()
    return is_named_so or any(kind.name == "torch.device" for kind in some(value_of(node), Made))


def is_given_as_device(node: ast.AST) -> bool:
    call = call_given(node)
    return call is not None and device_argument(call) is node


def is_unpacked_as_device(node: ast.AST) -> bool:
    """As in `options = dict(device=node)`, which torch gets as `**options`."""
    above, holder = parent(node), call_given(node)
    if isinstance(above, ast.Dict) and node in above.values:
        key, options = literal(above.keys[above.values.index(node)]), cast(ast.AST, above)
    elif isinstance(above, ast.keyword) and holder and last_name(holder.func) == "dict":
        key, options = above.arg, holder
    else:
        return False
    unpacked = map(parent, flow.consumers(options)) if key == "device" else ()
    takers = [parent(each) for each in unpacked if isinstance(each, ast.keyword) and not each.arg]
    return any(
        method_name(call) == "to" or _TAKE_DEVICE.match(qualified_name(call.func) or "")
        for call in takers
        if isinstance(call, ast.Call)
    )


def reaches_torch(node: ast.AST) -> bool:
    """Whether torch gets the value as a device, at once or through variables and arguments."""
    is_given = is_given_as_device(node) or is_unpacked_as_device(node)
    return is_given or any(map(is_given_as_device, uses_of(node)))


def uses_of(node: ast.AST) -> Sequence[ast.AST]:
    """`flow.consumers`, also of an option or a class attribute."""
    return [use for start in (node, *reads_of_setting(node)) for use in flow.consumers(start)]


def final_uses(node: ast.AST) -> list[ast.AST]:
    """Those of `uses_of` that do something with the value, and do not just hand it on."""
    return [use for use in dict.fromkeys(uses_of(node)) if not _hands_on(use)]


def _hands_on(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Assign | ast.AnnAssign | ast.Return | ast.arguments):
        return True
    if method_name(call) == "to" and is_given_as_device(use):
        return False  # A subclass's own `to` passes it to torch's.
    return method_name(call) == "add_argument" or bool(flow.destinations(Part(use)))
