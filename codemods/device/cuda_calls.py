"""Send unguarded `.cuda()` calls to a device that the machine has.

`.cuda()` raises on a machine without CUDA, and ignores a model that was put on the CPU or on
another GPU. Each call now takes the first of: a device or a switch in scope, the device of a
tensor that it meets, that of the module's weights, a new `device` parameter that callers pass
down, and `default_device()`. On a machine with CUDA, that is the GPU that the call meant.

```diff
-        future = torch.ones(n, n).triu(1).cuda()
+        future = torch.ones(n, n).triu(1).to(x.device)
```

A tensor that a module's constructor placed becomes a buffer that stays out of `state_dict()`.
Where an in-place edit would now reach the original, the call says `copy=True`; of a tensor that
may be on the device already, it copies only from the CPU.

Guarded calls, `torch.cuda.device` blocks, files that name several GPUs, and calls of the
project's own `cuda()` methods stay. `nn.Parameter(...).cuda()` never trained; it still does not,
and is reported. A project that also supports XPU, NPU or XLA is taken at its word.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.classes import is_own_attribute
from torchmigrate.analysis.devices.doubles import NARROWING_CASTS
from torchmigrate.analysis.devices.hardcoded import is_unconditional, names_cuda_by_habit
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.moves import FROM_DATA, factory_name
from torchmigrate.analysis.devices.own_methods import (
    may_be_torchs,
    own_cuda_methods,
    switches_cuda_on,
)
from torchmigrate.analysis.devices.takers import device_argument
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import unused_name
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    method_called_on,
    method_name,
    parent,
    receiver,
    source_of,
    targets_of,
    unpacks_arguments,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, change_call, rename_attribute, replace

from ._at_hand import device_for_modules
from ._at_use import joining_modules
from ._buffers import as_buffer
from ._by_parameter import needs_device
from ._copies import is_unregistered, move_options
from ._default import default_device
from ._fallback import AVAILABLE, only_with_cuda
from ._rule import device_for
from ._sites import PlacingSite, moves_storage, sites_in

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=names_cuda_by_habit)

NEEDS_CUDA = "`.cuda()` fails on a machine without CUDA"


@codemod.on_method("cuda")
def cuda_call(call: ast.Call) -> Outcomes:
    source = source_of(call)
    if site := sites_in(source).get(call):
        yield from _placement(site)
    elif _has_no_equal(call) and is_unconditional(call):
        yield Fix(call, NEEDS_CUDA, only_with_cuda(call, receiver(call)))
    elif own_cuda_methods(call) and may_be_torchs(call) and is_unconditional(call):
        device = device_for_modules(call) or default_device(call)
        moved = Code("{module}.to({device})", module=receiver(call), device=device)
        template = "{call} if {test} else {moved}"
        yield Fix(call, NEEDS_CUDA, replace(call, template, call=call, test=AVAILABLE, moved=moved))


@codemod.on_reference("torch.Tensor.cuda", "torch.nn.Module.cuda")
def unbound(method: ast.expr) -> Outcomes:
    """As in `map(torch.Tensor.cuda, batch)`."""
    taker = call_of(method) or call_given(method)
    if not taker or not is_unconditional(method):
        return
    device = device_for_modules(taker) or default_device(method)
    if taker.func is not method:
        name = unused_name("t", method)
        moving = replace(method, "lambda {t}: {t}.to({device})", t=name, device=device)
        is_mapped = qualified_name(taker.func) == "builtins.map" and len(taker.args) == 2
        remedy = "pass a function that calls `.to(device)`"
        yield Fix(method, NEEDS_CUDA, moving) if is_mapped else Report(method, NEEDS_CUDA, remedy)
    elif len(taker.args) == 1 and not taker.keywords and not unpacks_arguments(taker):
        moving = replace(taker, "{moved}.to({device})", moved=taker.args[0], device=device)
        yield Fix(method, NEEDS_CUDA, moving)
    else:
        yield Report(method, NEEDS_CUDA, "use `.to(device)` with these arguments")


def _has_no_equal(call: ast.Call) -> bool:
    return moves_storage(call) or any(map(switches_cuda_on, own_cuda_methods(call)))


def _placement(site: PlacingSite) -> Outcomes:
    call = site.call
    if unpacks_arguments(call):
        yield Report(call, NEEDS_CUDA, "use `.to(device)` with these arguments")
        return
    if is_unregistered(call) and any(map(is_own_attribute, targets_of(parent(call)))):
        yield Report(
            call,
            "`nn.Parameter(...).cuda()` is a plain tensor that is neither trained nor saved",
            "if it should learn, move the module instead of the parameter",
            Effect.ADVICE,
        )
    if not needs_device(site) and not is_unregistered(call):
        dropped = replace(call, "{tensor}", tensor=receiver(call))
        yield Fix(call, NEEDS_CUDA, dropped, *as_buffer(call))
        return
    device, edits = device_for(site)
    following = [*as_buffer(call), *joining_modules(call)]
    yield Fix(call, NEEDS_CUDA, *_as_to(call, device), *edits, *following)


def _as_to(call: ast.Call, device: Code | ast.expr | str) -> list[Edit]:
    assert isinstance(call.func, ast.Attribute)
    given = [device_argument(call), argument(call, None, "device_id")]
    keywords, non_blocking = move_options(call), argument(call, 1)
    edits = [rename_attribute(call.func, "to")]
    arguments = [device]
    if narrowing := _narrowing(call):
        arguments.append(Code(f"$torch.{NARROWING_CASTS[str(method_name(narrowing))]}"))
        edits.append(replace(narrowing, "{moved}", moved=call))
    if arguments != given[:1] or keywords:
        edits.append(
            change_call(call, drop=[*given, non_blocking], append=arguments, keywords=keywords)
        )
    return edits


def _narrowing(move: ast.Call) -> ast.Call | None:
    """The cast after a move of what may be NumPy's float64, which MPS would refuse to take."""
    cast = method_called_on(move)
    if method_name(cast) not in NARROWING_CASTS or moves_module(move):
        return None
    makers = [made for made, _ in flow.producers(receiver(move))]
    is_made_here = all(made and factory_name(made) not in (None, *FROM_DATA) for made in makers)
    return None if is_made_here else cast
