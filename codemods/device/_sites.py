"""The places of a file that need a device in the place of a hard-coded one."""

import ast
from dataclasses import dataclass

from torchmigrate.analysis.devices.gpus import gpu_of
from torchmigrate.analysis.devices.hardcoded import hard_coded
from torchmigrate.analysis.devices.own_methods import own_cuda_methods
from torchmigrate.analysis.devices.spellings import cuda_type, gpu_named_by, is_cuda_call
from torchmigrate.analysis.devices.takers import is_given_as_device
from torchmigrate.analysis.devices.tensor_types import placing_calls_in
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing,
    method_name,
    parent,
    position,
    source_of,
)
from torchmigrate.sources.source import Source


@dataclass(eq=False)
class PlacingSite:
    """A call that puts a tensor or a module on CUDA, and the GPU that it asks for."""

    call: ast.Call
    gpu: int | ast.expr | None
    is_keyword: bool = False
    """Whether it says `device=...`."""


@memo
def sites_in(source: Source) -> dict[ast.AST, PlacingSite]:
    """By the `.cuda()` call, the literal device, or the call that uses a CUDA tensor type."""
    found: dict[ast.AST, PlacingSite] = {}
    for node in hard_coded(source):
        if is_cuda_call(node):
            if not own_cuda_methods(node) and not moves_storage(node):
                found[node] = PlacingSite(node, gpu_of(node))
        elif not cuda_type(node) and is_given_as_device(node) and (call := call_given(node)):
            is_keyword = isinstance(parent(node), ast.keyword) and method_name(call) != "to"
            found[node] = PlacingSite(call, gpu_of(node), is_keyword)
    for call in placing_calls_in(source):
        found[call] = PlacingSite(call, gpu_named_by(argument(call, None, "device")))
    return dict(sorted(found.items(), key=lambda entry: position(entry[0])))


def moves_storage(call: ast.Call) -> bool:
    """As in `torch.load(path, map_location=lambda storage, _: storage.cuda())`."""
    function = enclosing(call, ast.Lambda)
    loader = call_given(function) if function else None
    return loader is not None and argument(loader, None, "map_location") is function


@memo
def sites_by_scope(source: Source) -> dict[ast.AST, list[PlacingSite]]:
    found: dict[ast.AST, list[PlacingSite]] = {}
    for site in sites_in(source).values():
        found.setdefault(running_scope(site.call), []).append(site)
    return found


def sites_of_scope(scope: ast.AST) -> list[PlacingSite]:
    return sites_by_scope(source_of(scope)).get(scope, [])


def site_of(call: ast.AST) -> PlacingSite | None:
    return next((site for site in sites_of_scope(running_scope(call)) if site.call is call), None)
