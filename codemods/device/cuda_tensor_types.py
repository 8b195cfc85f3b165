"""Replace CUDA tensor types with a dtype and a device.

`torch.cuda.FloatTensor` and its like fix the device along with the dtype, so they fail without
CUDA. Their constructors and `.type(...)` casts, also through aliases, take the same device as
`.cuda()` does in `cuda-calls`.

```diff
-labels = torch.Tensor([0, 2]).type('torch.cuda.LongTensor')
+labels = torch.Tensor([0, 2]).to(device, torch.long)
```

A type that is used in some other way, as by `torch.set_default_tensor_type`, falls back on the
CPU's type where there is no CUDA. Guarded types and `isinstance` tests stay.
"""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.spellings import CUDA_TYPES, cuda_type
from torchmigrate.analysis.devices.switches import switch_in_scope
from torchmigrate.analysis.devices.tensor_types import placing_calls
from torchmigrate.analysis.kinds import Array, Items, Scalar, Tensor, only
from torchmigrate.analysis.library import element
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    keyword,
    last_name,
    method_name,
    parent,
    source_of,
    without_call,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, change_call, delete, rename_method, replace

from ._buffers import as_buffer
from ._by_parameter import needs_device
from ._copies import move_options
from ._fallback import early_check
from ._mending import each_mended
from ._moving import moved_to
from ._rule import device_for
from ._sites import sites_in
from ._variable import Choice

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=names_cuda_by_habit)


@codemod.on_node(ast.Module)
def tensor_types(module: ast.Module) -> Outcomes:
    return each_mended(filter(cuda_type, hard_coded(source_of(module))), _tensor_type)


def _tensor_type(mention: ast.expr) -> Outcomes:
    name = str(cuda_type(mention))
    yield Fix(mention, f"`{name}` needs CUDA", *_edits(mention, name))


def _edits(mention: ast.expr, name: str) -> list[Edit]:
    placing = placing_calls(mention)
    if placing is None:
        return [_with_fallback(mention, name)]
    edits = [edit for call in placing for edit in _placed(call, name)]
    if any(_is_type_of(call, mention) for call in placing):
        return edits
    alias = _spent_alias(mention, placing)
    return [*edits, delete(alias) if alias else _with_fallback(mention, name)]


def _is_type_of(call: ast.Call, node: ast.AST) -> bool:
    return call is (call_of(node) or call_given(node))


def _spent_alias(mention: ast.expr, placing: Sequence[ast.Call]) -> ast.Assign | None:
    """The assignment of a name that nothing will read, and that no user would import."""
    statement = parent(mention)
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
        return None
    target, scope = statement.targets[0], running_scope(mention)
    if not isinstance(target, ast.Name) or not any(running_scope(c) is scope for c in placing):
        return None
    is_spent = all(
        source_of(use) is source_of(mention) and any(_is_type_of(call, use) for call in placing)
        for use in readers(target)
    )
    return statement if is_spent else None


def _with_fallback(mention: ast.expr, name: str) -> Edit:
    check = getattr(parent(mention), "test", None)
    if check and qualified_name(check) == "torch.cuda.is_available":
        return replace(check, "{check}()", check=check)
    on_cpu = name.replace(".cuda", "")
    other = Code(f'"{on_cpu}"' if isinstance(mention, ast.Constant) else f"${on_cpu}")
    test = early_check(mention)
    if switch := switch_in_scope(mention):
        wanted = Code("{test}" if switch.outcome else "not {test}", test=switch.test)
        test = wanted if switch.checks_hardware else Code("{a} and {b}", a=wanted, b=test)
    return replace(mention, "{cuda} if {test} else {cpu}", cuda=mention, test=test, cpu=other)


def _placed(call: ast.Call, name: str) -> list[Edit]:
    site = sites_in(source_of(call))[call]
    dtype = Code(f"$torch.{CUDA_TYPES[name]}")
    is_cast = method_name(call) == "type"
    choice = device_for(site) if is_cast or needs_device(site) else None
    edits = _cast(call, dtype, choice) if choice and is_cast else _made(call, name, dtype, choice)
    return [*edits, *(choice.edits if choice else ()), *as_buffer(call)]


def _cast(call: ast.Call, dtype: Code, choice: Choice) -> list[Edit]:
    keywords, non_blocking = move_options(call), argument(call, 1)
    dropped = [argument(call, 0, "dtype", "dst_type"), non_blocking]
    changed = change_call(call, drop=dropped, append=[choice.device, dtype], keywords=keywords)
    return [rename_method(call, "to"), changed]


def _made(call: ast.Call, name: str, dtype: Code, choice: Choice | None) -> list[Edit]:
    factory = "sparse_coo_tensor" if ".sparse." in name and len(call.args) > 1 else _factory(call)
    if factory and (".sparse." not in name or factory == "sparse_coo_tensor"):
        keywords = {"dtype": dtype, **({"device": choice.device} if choice else {})}
        changed = change_call(call, append=[] if call.args else ["0"], keywords=keywords)
        return [replace(call.func, f"$torch.{factory}"), changed]
    # The CPU's constructor tells sizes from data at run time, as CUDA's did.
    edits = [replace(call.func, "$" + name.replace(".cuda", ""))]
    if given := keyword(call, "device"):
        edits.append(change_call(call, drop=[given]))
    if choice:
        edits.append(moved_to(call, choice.device))
    return edits


def _factory(call: ast.Call) -> str | None:
    """Today's function for a constructor's arguments, if they are surely sizes or surely data."""
    if len(call.args) != 1:
        return "empty"
    given = call.args[0]
    if isinstance(given, ast.Starred):
        is_shape = last_name(without_call(given.value)) in ("size", "shape")
        return "empty" if is_shape or only(element(value_of(given.value)), Scalar) else None
    value = value_of(given)
    if method_name(given) == "size" or only(value, Scalar):
        return "empty"
    if only(value, Tensor):
        return "as_tensor"
    is_list = {kind.type for kind in only(value, Items)} == {"list"}
    return "tensor" if is_list or any(kind.rank != 0 for kind in only(value, Array)) else None
