"""Call CUDA's runtime only where there is one.

`torch.cuda.set_device`, `synchronize`, timing events, `pin_memory()` and their like raise on a
machine without CUDA, and `device_count()` is 0 there, which ruins a batch size computed from it.

```diff
-    torch.cuda.synchronize()
+    if torch.cuda.is_available():
+        torch.cuda.synchronize()
```

Without CUDA, events time with the host's clock, `data_parallel` is a plain call, and a
`torch.version.cuda` that gets parsed is "0.0". Calls that work everywhere, such as
`manual_seed`, `empty_cache` and `memory_allocated`, stay. Streams, `torch.cuda.device` blocks and
questions about the hardware are reported.
"""

import ast

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.guards import guards_of
from torchmigrate.analysis.devices.hardcoded import is_unconditional, names_cuda_by_habit
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing_def,
    is_repeatable,
    last_name,
    literal,
    parent,
    receiver,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, replace

from ._default import default_device
from ._fallback import AVAILABLE, only_with_cuda

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=names_cuda_by_habit)

_ACTIONS = ("set_device", "synchronize", "init", "ipc_collect", "set_rng_state",
            "reset_max_memory_allocated", "reset_max_memory_cached", "reset_peak_memory_stats",
            "reset_accumulated_memory_stats", "set_per_process_memory_fraction",
            "nvtx.range_push", "nvtx.range_pop", "nvtx.mark")  # fmt: skip
_QUESTIONS = ("Stream", "current_stream", "default_stream", "get_device_properties",
              "get_device_capability", "mem_get_info", "device")  # fmt: skip
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_PARSERS = ("float", "parse", "parse_version", "Version", "LooseVersion", "StrictVersion")
HOST_EVENT = Helper(
    "HostEvent",
    '''
class HostEvent:
    """Stands in for torch.cuda.Event where there is no CUDA."""

    def record(self, stream=None):
        self.synchronize()
        self.seconds = time.perf_counter()

    def synchronize(self):
        if torch.backends.mps.is_available():
            torch.mps.synchronize()

    def elapsed_time(self, end):
        return 1000 * (end.seconds - self.seconds)
''',
    imports=("time", "torch"),
)
PINNED = Helper(
    "pinned",
    '''
def pinned(tensor):
    """The tensor in page-locked memory, where there is a CUDA device to copy it to."""
    return tensor.pin_memory() if torch.cuda.is_available() else tensor
''',
)
DATA_PARALLEL = Helper(
    "parallel_forward",
    '''
def parallel_forward(module, inputs, device_ids=None, output_device=None, dim=0,
                     module_kwargs=None):
    """torch's data_parallel for a module on CUDA, and a plain call for one elsewhere."""
    if torch.cuda.is_available() and all(weight.is_cuda for weight in module.parameters()):
        return torch.nn.parallel.data_parallel(
            module, inputs, device_ids, output_device, dim, module_kwargs
        )
    if not isinstance(inputs, tuple):
        inputs = () if inputs is None else (inputs,)
    return module(*inputs, **(module_kwargs or {}))
''',
)
WITHOUT_CUDA = {
    **{f"torch.cuda.{name}": Code("None") for name in (*_ACTIONS, "get_rng_state")},
    "torch.cuda.current_device": Code("-1"),
    "torch.cuda.get_device_name": Code('"cpu"'),
    "torch.cuda.memory_summary": Code('""'),
    "torch.cuda.Event": Code("{event}()", event=HOST_EVENT),
}


@codemod.on_call(*WITHOUT_CUDA)
def runtime_call(call: ast.Call) -> Outcomes:
    name = str(qualified_name(call.func))
    message = f"`{name}` fails without CUDA"
    uses = final_uses(call) if name == "torch.cuda.current_device" else []
    if any(map(_scales, uses)) and not guards_of(call):
        # It picks a replica's share of a batch, and a lone model's is the first.
        yield Fix(call, message, only_with_cuda(call, "0"))
    elif not is_unconditional(call):
        return
    elif not uses or not all(map(is_given_as_device, uses)):
        yield Fix(call, message, only_with_cuda(call, WITHOUT_CUDA[name]))
    else:
        yield Fix(call, message, replace(call, default_device(call)))


@codemod.on_call(*(f"torch.cuda.{name}" for name in _QUESTIONS))
def no_equal(call: ast.Call) -> Outcomes:
    given = argument(call, 0, "device")
    # A CPU tensor's number is -1, for which `torch.cuda.device` does nothing.
    is_harmless = given is not None and any(tensor_asked(made) for made, _ in flow.producers(given))
    if not is_harmless and is_unconditional(call):
        message = f"`{qualified_name(call.func)}` fails without CUDA"
        yield Report(call, message, "run it only if `torch.cuda.is_available()`", Effect.ADVICE)


@codemod.on_call("torch.nn.parallel.data_parallel")
def data_parallel(call: ast.Call) -> Outcomes:
    if is_unconditional(call):
        edit = replace(call.func, "{helper}", helper=DATA_PARALLEL)
        yield Fix(call, "`data_parallel` fails for a module that is not on CUDA", edit)


@codemod.on_reference("torch.version.cuda")
def version(text: ast.expr) -> Outcomes:
    has_fallback = isinstance(parent(text), ast.BoolOp)
    if not has_fallback and is_unconditional(text) and any(map(_needs_text, flow.consumers(text))):
        edit = replace(text, '{version} or "0.0"', version=text)
        yield Fix(text, "`torch.version.cuda` is None in a build without CUDA", edit)


def _needs_text(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    is_ordered = isinstance(above, ast.Compare) and type(above.ops[0]) in _ORDERINGS
    is_parsed = call is not None and last_name(call.func) in _PARSERS
    is_used = is_ordered or is_parsed or isinstance(above, ast.Attribute | ast.Subscript)
    return is_used and is_unconditional(use)


@codemod.on_call("torch.cuda.device_count")
def device_count(call: ast.Call) -> Outcomes:
    for use in filter(_scales, flow.consumers(call)):
        is_count = all(made is call for made, _ in flow.producers(use))
        if isinstance(use, ast.expr) and is_count and all(map(is_unconditional, (call, use))):
            edit = replace(use, "$builtins.max(1, {count})", count=use)
            yield Fix(use, "the number of GPUs is 0 without CUDA", edit)


def _scales(number: ast.AST) -> bool:
    """Whether it is a factor or a divisor."""
    above = parent(number)
    if not isinstance(above, ast.BinOp | ast.AugAssign):
        return False
    divides = isinstance(above.op, ast.Div | ast.FloorDiv)
    if divides and isinstance(above, ast.BinOp):
        return above.right is number
    return divides or isinstance(above.op, ast.Mult)


@codemod.on_method("pin_memory")
def pin_memory(call: ast.Call) -> Outcomes:
    # A data loader calls a batch's own `pin_memory` only where there is a device.
    is_hook = "pin" in getattr(enclosing_def(call), "name", "").split("_")
    is_asked = any("pin" in ast.unparse(test) for test, _ in conditions_of(call))
    if is_hook or is_asked or call.args or calls.sites(call) or not is_unconditional(call):
        return
    tensor = receiver(call)
    edit = (
        only_with_cuda(call, tensor)
        if is_repeatable(tensor) and not isinstance(parent(call), ast.Attribute)
        else replace(call, "{pinned}({tensor})", pinned=PINNED, tensor=tensor)
    )
    yield Fix(call, "`pin_memory()` fails without a GPU", edit)


@codemod.on_keyword("pin_memory")
def pinned_factory(given: ast.keyword) -> Outcomes:
    name = qualified_name(getattr(parent(given), "func", given)) or ""
    is_factory = name.rpartition(".")[0] == "torch"
    if is_factory and literal(given.value) is True and is_unconditional(given):
        yield Fix(given, "`pin_memory=True` fails without a GPU", replace(given.value, AVAILABLE))
