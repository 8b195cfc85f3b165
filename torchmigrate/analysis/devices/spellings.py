"""The ways in which code names CUDA."""

import ast
import re
from collections.abc import Sequence
from typing import TypeGuard

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.takers import is_given_as_device, reaches_torch
from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import is_call_of, qualified_name
from torchmigrate.analysis.options import declarations_near
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    is_method_call,
    last_name,
    literal,
    parent,
    receiver,
    source_of,
)
from torchmigrate.analysis.torch_names import DTYPES
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.sources.source import Source

CUDA_TYPES = {
    f"torch.cuda.{layout}{name}Tensor": dtype
    for name, dtype in DTYPES.items()
    for layout in ("", "sparse.")
}
_WHOLE = re.compile(r"(?:cuda|gpu)(?::(\d+))?")
_PREFIX = re.compile(r"cuda:(?:%[dis]|\{[^{}]*\})?")
_QUOTED_GPU = re.compile(r"""['"](?:torch\.)?(?:cuda|gpu)\b""")


def is_cuda_name(node: ast.AST) -> bool:
    """`'cuda'`, `'cuda:1'` and `'gpu'`, and strings built like `'cuda:%d' % index`."""
    text = literal(node)
    return bool(_WHOLE.fullmatch(text)) if isinstance(text, str) else bool(_formatted_index(node))


def _formatted_index(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.JoinedStr) and len(node.values) == 2:
        prefix, index = node.values[0], getattr(node.values[1], "value", None)
    elif isinstance(node, ast.BinOp):
        prefix, index = node.left, node.right
    elif is_method_call(node, "format"):
        prefix, index = receiver(node), argument(node, 0)
    else:
        return None
    text = literal(prefix)
    is_cuda = isinstance(text, str) and _PREFIX.fullmatch(text)
    return index if is_cuda and isinstance(index, ast.expr) else None


def gpu_named_by(node: ast.AST | None) -> int | ast.expr | None:
    """Which GPU a device argument asks for: a number, an expression, or None for the current."""
    value = literal(node)
    if node is None or value is None:
        return None
    if isinstance(value, int):
        return value
    if isinstance(value, str):
        found = _WHOLE.fullmatch(value)
        return int(found[1]) if found and found[1] else None
    if is_device_object(node):
        return gpu_named_by(argument(node, 1, "index") or argument(node, 0, "type", "device"))
    assert isinstance(node, ast.expr)
    return node


def cuda_type(node: ast.AST) -> str | None:
    """The name of a type such as `torch.cuda.FloatTensor`, written as an object or a string."""
    name = node.value if isinstance(node, ast.Constant) else qualified_name(node)
    if name is None and isinstance(node, ast.Attribute) and node.attr.endswith("Tensor"):
        name = f"{library_name(node.value)}.{node.attr}"
    return name if isinstance(name, str) and name in CUDA_TYPES else None


def is_cuda_package(node: ast.AST) -> bool:
    """As in `tt = torch.cuda if flag else torch`, which is kept for its tensor types."""
    return isinstance(parent(node), ast.IfExp) and qualified_name(node) == "torch.cuda"


def is_cuda_call(node: ast.AST) -> TypeGuard[ast.Call]:
    """`x.cuda(...)`, whichever class defines the method."""
    return is_method_call(node, "cuda") and not qualified_name(node.func)


@memo
def cuda_mentions(source: Source) -> Sequence[ast.expr]:
    """A file's `.cuda()` calls, CUDA tensor types and names of CUDA devices, guarded or not."""
    index = source.index
    found: list[ast.expr] = [
        call
        for call in map(call_of, index.attributes.get("cuda", ()))
        if call and is_cuda_call(call)
    ]
    found += filter(is_cuda_package, index.attributes.get("cuda", ()))
    if source.has_text("cuda") and source.has_text("Tensor"):
        found += [
            node for name in DTYPES for node in index.mentions(f"{name}Tensor") if cuda_type(node)
        ]
    if (source.has_text("cuda") or source.has_text("gpu")) and _QUOTED_GPU.search(source.text):
        strings = [node for node in index.of_type(ast.Constant) if type(node.value) is str]
        found += filter(None, map(_named_by, strings))
    return [*found, *_numbered(source)]


def _named_by(string: ast.Constant) -> ast.expr | None:
    """The whole expression in which a string names CUDA: up to `torch.device(...)`, if any."""
    if not str(string.value).startswith(("cuda", "gpu", "torch.cuda.")):
        return None
    if cuda_type(string):
        return string
    above = parent(string)
    for node in (string, above, call_of(above)):
        if isinstance(node, ast.expr) and is_cuda_name(node):
            return _outermost(node)
    return None


def _numbered(source: Source) -> list[ast.expr]:
    """A bare number means a CUDA device: `device=0`, `.to(0)`, `torch.device(0)`."""
    index = source.index
    given = [named.value for named in index.keywords.get("device", ())]
    for node in (*index.attributes.get("to", ()), *index.attributes.get("device", ())):
        given += call.args[:1] if (call := call_of(node)) else ()
    numbers = [node for node in given if _is_gpu_number(node) and is_given_as_device(node)]
    return list(filter(None, map(_outermost, numbers)))


def _is_gpu_number(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) is int
    # Working out what every `device` variable holds would cost more than the rest of a run.
    name = last_name(node) or ""
    is_option = (
        isinstance(node, ast.Attribute)
        and name != "device"
        and declarations_near(source_of(node), name)
    )
    if not is_option and not re.search("gpu|dev(ice)?_?(id|index|num)", name, re.I):
        return False
    return {kind.type for kind in only(value_of(node), Scalar)} == {"int"}


def _outermost(name: ast.expr) -> ast.expr | None:
    """None in `x.cuda(name)`, where the call is the mention."""
    call = call_given(name)
    if call and is_device_object(call):
        return _outermost(call)
    return None if call and is_cuda_call(call) else name


@memo
def is_placement(mention: ast.expr) -> bool:
    """Whether one of `cuda_mentions` puts something on CUDA, as a label or a type test does not."""
    if is_cuda_call(mention) or is_cuda_package(mention):
        return True
    if isinstance(parent(mention), ast.Compare):
        return False
    if cuda_type(mention):
        call = call_given(mention) or call_given(parent(mention))
        return not call or qualified_name(call.func) != "builtins.isinstance"
    if is_given_as_device(mention):
        call = call_given(mention)
        return call is not None and not calls.sites(call)
    return is_device_object(mention) or reaches_torch(mention)


def is_device_object(node: ast.AST) -> TypeGuard[ast.Call]:
    return is_call_of(node, "torch.device")
