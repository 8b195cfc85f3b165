"""Replace hard-coded CUDA devices with one that the machine has.

`device='cuda'`, `.to('cuda:0')`, `torch.device('cuda')` and a bare GPU number fail without CUDA
and ignore where the model is. `device='gpu'` fails everywhere. They take the same device as
`.cuda()` does in `cuda-calls`, and a function that says `device=` always gets a parameter for it.

```diff
-        words = torch.zeros(len(x), 3, device='gpu')
+        words = torch.zeros(len(x), 3, device=self.places.weight.device)
```

A string in a variable, a default or an option is changed only if torch gets it as a device, and
it stays a string where other code reads it. Labels, guarded code, devices that a check of the
hardware replaces, and files that name several GPUs stay.
"""

import ast

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.building import method_around, method_once_built
from torchmigrate.analysis.devices.gpus import gpu_of
from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.meeting import device_met_by
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.spellings import cuda_type, is_cuda_call, is_cuda_name
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.devices.weights import own_weight
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.passing import parameter_defaulting_to
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Def,
    call_given,
    enclosing,
    enclosing_def,
    function_of,
    last_name,
    literal,
    method_name,
    parent,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import value_of_binding
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, change_call, insert_before, replace
from torchmigrate.rewriting.layout import indent_of

from ._at_hand import (
    any_weight,
    device_for_modules,
    device_for_tensors,
    device_of_uses,
    switched_device,
)
from ._buffers import as_buffer
from ._by_parameter import needs_device
from ._copies import copy_flag, must_copy
from ._default import default_device
from ._mending import each_mended
from ._rule import device_for
from ._sites import PlacingSite, sites_in
from ._threading import extensible_calls, thread

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=names_cuda_by_habit)

NEEDS_CUDA = "this device is CUDA whatever the machine has"


@codemod.on_node(ast.Module)
def literals(module: ast.Module) -> Outcomes:
    found = hard_coded(source_of(module))
    return each_mended(
        [node for node in found if not is_cuda_call(node) and not cuda_type(node)], _literal
    )


def _literal(node: ast.expr) -> Outcomes:
    asked = [tensor for tensor in map(tensor_asked, ast.walk(node)) if tensor]
    if asked and all(map(is_given_as_device, final_uses(node))):
        yield Fix(node, NEEDS_CUDA, replace(node, "{tensor}.device", tensor=asked[0]))
        return
    site = sites_in(source_of(node)).get(node)
    yield _given_to_torch(node, site) if site else _stored(node)
    yield from () if site else _uses_in_modules(node)


def _uses_in_modules(device: ast.expr) -> Outcomes:
    """A global or an attribute is set before anyone has said where a module will be."""
    if gpu_of(device) or not isinstance(parent(device), ast.Assign):
        return
    for use in filter(is_given_as_device, final_uses(device)):
        call, method = call_given(use), method_once_built(use)
        if not call or not method or method is enclosing_def(device):
            continue
        is_fixed = [made for made, _ in producers(use)] == [device] and not moves_module(call)
        if is_fixed and isinstance(use, ast.expr) and (met := device_met_by(call)):
            yield Fix(use, NEEDS_CUDA, replace(use, "{device}", device=met.text))


def _given_to_torch(node: ast.expr, site: PlacingSite) -> Fix:
    call = site.call
    is_move = method_name(call) == "to"
    if not needs_device(site) and site.is_keyword:
        return Fix(node, NEEDS_CUDA, change_call(call, drop=[node]), *as_buffer(call))
    if (
        not needs_device(site)
        and is_move
        and len(call.args + call.keywords) == 1
        and not must_copy(call)
    ):
        dropped = replace(call, "{tensor}", tensor=receiver(call))
        return Fix(node, NEEDS_CUDA, dropped, *as_buffer(call))
    device, edits = device_for(site)
    copies = is_move and must_copy(call)
    copying = [change_call(call, keywords={"copy": copy_flag(call)})] if copies else []
    # Python 3.11 can locate a call in an f-string, but not a string inside it.
    in_string = site.is_keyword and enclosing(node, ast.JoinedStr)
    name = str(getattr(parent(node), "arg", ""))
    placing = (
        change_call(call, keywords={name: device})
        if in_string
        else replace(node, "{device}", device=device)
    )
    return Fix(node, NEEDS_CUDA, placing, *copying, *edits, *as_buffer(call))


def _stored(node: ast.expr) -> Fix | Report:
    """A device in a variable, an argument, an option or a parameter's default."""
    is_text = is_cuda_name(node) and not all(map(is_given_as_device, final_uses(node)))
    if is_text and str(literal(node)).startswith("gpu"):
        return Report(node, "torch has no device called 'gpu'", "pass it 'cuda', 'mps' or 'cpu'")
    gpu = gpu_of(node)
    default = default_device(node, str(gpu) if isinstance(gpu, int) else gpu)
    stays_text = is_text or (is_cuda_name(node) and _is_setting(node))
    if not stays_text and (edits := _as_optional(node, default)):
        return Fix(node, NEEDS_CUDA, *edits)
    device, edits = (default, []) if gpu else _chosen(node, default)
    template = "$builtins.str({device})" if stays_text else "{device}"
    return Fix(node, NEEDS_CUDA, replace(node, template, device=device), *edits)


def _is_setting(name: ast.expr) -> bool:
    """Settings get saved and logged as a whole, in ways that need a string. So may a `str`."""
    above = parent(name)
    declared = getattr(parameter_defaulting_to(name) or above, "annotation", None)
    if declared and last_name(declared) == "str":
        return True
    if isinstance(above, ast.Assign):
        return isinstance(parent(above), ast.ClassDef) or type(above.targets[0]) is not ast.Name
    is_held = isinstance(above, ast.Dict | ast.List | ast.Tuple)
    return is_held or method_name(call_given(name)) == "add_argument"


def _chosen(node: ast.expr, default: Code) -> tuple[Code | str, list[Edit]]:
    is_local = all(type(target) is ast.Name for target in getattr(parent(node), "targets", [None]))
    switched = switched_device(node)
    if is_local and not _places_module(node) and (method_around(node) or not switched):
        weight = own_weight(node)
        if near := weight.text if weight else device_of_uses(node) or any_weight(node):
            return near, []
    if switched:
        return switched if is_cuda_name(node) else Code("$torch.device({name})", name=switched), []
    scope = running_scope(node)
    passed = thread(scope, device_for_modules) if isinstance(scope, Def) else None
    if passed and passed.supplied:
        return default_device(node, passed.name, for_outsiders=passed.complete), [*passed.edits]
    return default, []


def _places_module(device: ast.expr) -> bool:
    return any(moves_module(call) for call in map(call_given, final_uses(device)) if call)


def _as_optional(node: ast.expr, default: Code) -> list[Edit]:
    """`device='cuda'` in a signature becomes `device=None`, resolved when the function runs."""
    parameter = parameter_defaulting_to(node)
    function = function_of(parameter) if parameter else None
    if parameter is None or not isinstance(function, Def) or _may_be_none(parameter):
        return []
    body = function.body[1:] if ast.get_docstring(function) else function.body
    if parameter.annotation or not body or indent_of(body[0]) is None:
        return []
    template = "if {name} is None:\n    {name} = {default}"
    edits = [
        replace(node, "None"),
        insert_before(body[0], template, name=parameter.arg, default=default),
    ]
    find = device_for_modules if _places_module(node) else device_for_tensors
    for call in extensible_calls(function):
        [site, *others] = calls.sites(call)
        if not others and site.argument_for(parameter) is None and (device := find(call)):
            edits.append(change_call(call, keywords={parameter.arg: device}))
    return edits


def _may_be_none(parameter: ast.arg) -> bool:
    """Then None already means something else."""
    is_tested = any(isinstance(parent(use), ast.Compare | ast.If) for use in readers(parameter))
    return is_tested or value_of_binding(parameter) >= NONE
