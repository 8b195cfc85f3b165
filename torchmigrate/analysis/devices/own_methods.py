"""The `cuda()` methods that the project defines itself, which `.to()` would not run."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_torch_module,
    library_bases,
    self_attributes,
)
from torchmigrate.analysis.devices.spellings import cuda_type
from torchmigrate.analysis.instances import constructions
from torchmigrate.analysis.kinds import Instance, Unknown, some
from torchmigrate.analysis.library.layers import is_module, is_used_as_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    Def,
    call_of,
    calls_under,
    is_super,
    literal,
    method_name,
    parent,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.sources.project import parsed_near
from torchmigrate.sources.source import Source


def own_cuda_methods(call: ast.Call) -> list[Def]:
    """Those that `x.cuda()` can run. An unknown `x` is told by the attributes that it shows."""
    defined = _defined_near(source_of(call))
    if not defined or is_super(receiver(call)):
        return (
            [site.function for site in calls.sites(call) if isinstance(site.function, Def)]
            if defined
            else []
        )
    owners = value_of(receiver(call))
    found = [find_method(owner.node, "cuda") for owner in some(owners, Instance)]
    if some(owners, Unknown):
        shown = _attributes_read(call)
        found += [
            method
            for cls, method in defined
            if not is_torch_module(cls) and shown & self_attributes(cls).keys()
        ]
        found += _overrides_for_unseen(call)
    return [method for method in found if method]


def _overrides_for_unseen(call: ast.Call) -> list[Def]:
    """A model that is built by name may be of any class whose own constructions are not seen."""
    overrides = [
        method
        for cls, method in _defined_near(source_of(call))
        if is_torch_module(cls) and _does_more_than_torch(method) and not any(constructions(cls))
    ]
    return overrides if overrides and is_used_as_module(call) else []


def _does_more_than_torch(method: Def) -> bool:
    moves = (call for call in calls_under(method) if method_name(call) == "cuda")
    return bool(_records_of_cuda(method)) or not all(is_super(receiver(it)) for it in moves)


def may_be_torchs(call: ast.Call) -> bool:
    """Whether `x.cuda()` can also be given a module that has no method of its own."""
    owners = () if is_super(receiver(call)) else value_of(receiver(call))
    return any(
        bool(_overrides_for_unseen(call))
        if isinstance(owner, Unknown)
        else is_module(owner)
        and not (isinstance(owner, Instance) and find_method(owner.node, "cuda"))
        for owner in owners
    )


def calls_of_own_method(method: Def) -> list[ast.Call]:
    named = filter(None, map(call_of, project_of(method).attributes_named("cuda")))
    return [call for call in named if method in own_cuda_methods(call)]


@memo
def _defined_near(home: Source) -> Sequence[tuple[ast.ClassDef, Def]]:
    return [
        (cls, method)
        for source in parsed_near(home, home.project.defining("cuda"))
        for method in source.index.declarations.get("cuda", ())
        if isinstance(method, Def) and (cls := class_of(method))
    ]


def _attributes_read(call: ast.Call) -> set[str]:
    owner = receiver(call)
    bindings = definitions(owner) if isinstance(owner, ast.Name) else ()
    uses = [*flow.consumers(call), *(use for binding in bindings for use in readers(binding))]
    read = {above.attr for above in map(parent, uses) if isinstance(above, ast.Attribute)}
    return read - {"cuda", "cpu", "to", "data", "size", "shape", "device", "dtype", "grad"}


def switches_cuda_on(method: Def) -> bool:
    """Whether it records that the object is on CUDA, as with `self.use_cuda = True`."""
    return any(
        cuda_type(record.value) or not _only_repeats(record.targets[0], method)
        for record in _records_of_cuda(method)
    )


def _records_of_cuda(method: Def) -> list[ast.Assign]:
    stores = (statement for statement in method.body if isinstance(statement, ast.Assign))
    return [each for each in stores if cuda_type(each.value) or literal(each.value) is True]


def _only_repeats(flag: ast.expr, method: Def) -> bool:
    """Whether the flag does nothing but have this method called on a copy of the object."""
    tests = [parent(read) for read in flow.reads_of(flag)]
    branches = (node for test in tests if isinstance(test, ast.If) for node in test.body)
    calls_made = list(calls_under(*branches))
    is_only_tested = all(isinstance(test, ast.If) and not test.orelse for test in tests)
    return bool(calls_made) and is_only_tested and {*calls_made} <= {*calls_of_own_method(method)}


def is_only_way_to_move(method: Def) -> bool:
    """A plain holder of tensors has no `to`, so its users call `cuda()` on every machine."""
    cls = class_of(method)
    if cls is None or library_bases(cls) or find_method(cls, "to") or switches_cuda_on(method):
        return False
    moved = [receiver(call) for call in calls_under(method) if method_name(call) == "cuda"]
    return bool(moved) and all(map(is_tensor, moved))
