"""Follow the changed signatures of PyTorch's base classes.

Custom layers and samplers call into classes whose private signatures have changed. `_ConvNd` needs
a `padding_mode` since PyTorch 1.1, its methods take more arguments, and `Sampler` no longer takes
the data source that it ignored. `RNNCellBase` had no constructor before 1.0, and has lost its
checks of shapes, as has `_BatchNorm`. `ReduceLROnPlateau.is_better` is private since 2.9.

```diff
-            False, _pair(0), 1, True)
+            False, _pair(0), 1, True, padding_mode="zeros")
```

Calls that unpack their arguments stay as they are.
"""

import ast

from torchmigrate.analysis.classes import (
    derives_from,
    family,
    library_bases,
    members,
    own_class,
    own_members,
    project_lineage,
    self_attributes,
    self_parameter,
)
from torchmigrate.analysis.constructors import constructions_through
from torchmigrate.analysis.kinds import Made, only
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    Def,
    argument,
    enclosing,
    enclosing_def,
    is_read,
    is_repeatable,
    is_super,
    method_name,
    parent,
    project_of,
    receiver,
    unpacks_arguments,
)
from torchmigrate.analysis.torch_names import CELLS
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import (
    Code,
    change_call,
    delete,
    insert_after,
    rename_attribute,
    rename_method,
    replace,
)

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.12")

CONVOLUTIONS = ("torch.nn.Conv", "torch.nn.modules.conv.")
CELL = "torch.nn.RNNCellBase"
PLATEAU = "torch.optim.lr_scheduler.ReduceLROnPlateau"
NORM_BASES = (
    "torch.nn.modules.batchnorm._BatchNorm",
    "torch.nn.modules.instancenorm._InstanceNorm",
)


def _count(call: ast.Call) -> int | None:
    if unpacks_arguments(call) or is_for_other_releases(call):
        return None
    return len(call.args) + len(call.keywords)


@codemod.on_reference("torch.nn.modules.conv._ConvNd")
def convolution_base(reference: ast.expr) -> Outcomes:
    for call, skipped in constructions_through(reference):
        if _count(call) == 10 + skipped:
            edit = change_call(call, keywords={"padding_mode": Code('"zeros"')})
            yield Fix(call, "`_ConvNd` now needs a `padding_mode`", edit)


@codemod.on_reference("torch.utils.data.Sampler")
def sampler_base(reference: ast.expr) -> Outcomes:
    for call, skipped in constructions_through(reference):
        ignored = argument(call, skipped, "data_source")
        cls = enclosing(call, ast.ClassDef)
        bases = library_bases(cls) if cls and method_name(call) == "__init__" else []
        is_next = skipped or bases[:1] in ([], ["torch.utils.data.Sampler"])
        if ignored and is_next and _count(call) == 1 + skipped:
            yield Fix(call, "`Sampler` takes no data source", change_call(call, drop=[ignored]))


@codemod.on_reference(CELL)
def cell_base(reference: ast.expr) -> Outcomes:
    for call, skipped in constructions_through(reference):
        method = enclosing_def(call)
        instance = self_parameter(method) if method and method_name(call) == "__init__" else None
        if instance and _count(call) == skipped:
            edit = replace(call, "$torch.nn.Module.__init__({it})", it=instance.arg)
            yield Fix(
                call, "`RNNCellBase` now makes weights of its own, and needs their sizes", edit
            )


@codemod.on_method("check_forward_input", "check_forward_hidden")
def cell_check(call: ast.Call) -> Outcomes:
    cls, statement = own_class(receiver(call)), parent(call)
    is_inherited = (
        cls and derives_from(cls, CELL, *CELLS) and not members(cls, str(method_name(call)))
    )
    if is_inherited and isinstance(statement, ast.Expr) and not is_for_other_releases(call):
        yield Fix(call, "recurrent cells no longer have this check", delete(statement))


@codemod.on_method("_check_input_dim")
def norm_check(call: ast.Call) -> Outcomes:
    cls = own_class(receiver(call)) if is_super(receiver(call)) else None
    if not cls or not isinstance(statement := parent(call), ast.Expr):
        return
    is_abstract = all(base in NORM_BASES for base in library_bases(cls)) and not any(
        own_members(base, "_check_input_dim") for base in project_lineage(cls)[1:]
    )
    is_called = not members(cls, "forward") or any(
        "_check_input_dim" in self_attributes(kin) for kin in family(cls)
    )
    if library_bases(cls) and is_abstract and is_called and not is_for_other_releases(call):
        yield Fix(call, "the base of the norm layers no longer has this check", delete(statement))


@codemod.on_method("is_better")
def plateau_test(call: ast.Call) -> Outcomes:
    owner = receiver(call)
    if cls := own_class(owner):
        lineage = project_lineage(cls)[is_super(owner) :]
        is_torchs = derives_from(cls, PLATEAU) and not any(map(_has_own_test, lineage))
    else:
        is_torchs = {kind.name for kind in only(value_of(owner), Made)} == {PLATEAU}
    if is_torchs and project_of(call).targets_at_least("2.9"):
        yield Fix(call, "`is_better` is now `_is_better`", rename_method(call, "_is_better"))


def _has_own_test(cls: ast.ClassDef) -> bool:
    uses = self_attributes(cls).get("is_better", ())
    return bool(own_members(cls, "is_better")) or not all(map(is_read, uses))


@codemod.on_reference(PLATEAU)
def plateau_base(reference: ast.expr) -> Outcomes:
    cls = parent(reference)
    if not isinstance(cls, ast.ClassDef) or own_members(cls, "_is_better"):
        return
    for method in own_members(cls, "is_better")[-1:]:
        if isinstance(method, Def):
            edit = insert_after(method, "_is_better = is_better")
            yield Fix(method, "`step` no longer calls this method", edit, effect=Effect.SILENT)


def _own_layer(call: ast.Call) -> Code | None:
    """The convolution whose inherited method this calls, on `self` or through `super()`."""
    owner = receiver(call)
    cls = own_class(owner)
    if cls is None:
        return Code("{it}", it=owner) if _is_torch_convolution(owner) else None
    if not any(base.startswith(CONVOLUTIONS) for base in library_bases(cls)):
        return None
    if is_super(owner):
        return Code("self")
    return None if members(cls, str(method_name(call))) else Code("{it}", it=owner)


def _is_torch_convolution(node: ast.expr) -> bool:
    made = only(value_of(node), Made) if is_repeatable(node) else []
    return bool(made) and all(layer.name.startswith(CONVOLUTIONS) for layer in made)


@codemod.on_method("conv2d_forward", "_conv_forward")
def forward_with_weight(call: ast.Call) -> Outcomes:
    if _count(call) == 2 and (layer := _own_layer(call)):
        assert isinstance(call.func, ast.Attribute)
        edits = [change_call(call, keywords={"bias": Code("{layer}.bias", layer=layer)})]
        if call.func.attr != "_conv_forward":
            edits.append(rename_attribute(call.func, "_conv_forward"))
        yield Fix(call, "this is now `_conv_forward(input, weight, bias)`", *edits)


@codemod.on_method("_output_padding")
def output_padding(call: ast.Call) -> Outcomes:
    count = _count(call)
    if count in (2, 5) and (layer := _own_layer(call)):
        sizes = ("stride", "padding", "kernel_size") if count == 2 else ()
        added = {name: Code(f"{{layer}}.{name}", layer=layer) for name in sizes}
        added["num_spatial_dims"] = Code("$builtins.len({layer}.kernel_size)", layer=layer)
        yield Fix(call, "`_output_padding` takes more arguments", change_call(call, keywords=added))
