"""Replace the Functions of the THNN backend with their public equals.

Every module had a `_backend`, the same registry of autograd Functions as
`torch.nn.backends.thnn.backend` and `torch.nn._functions.thnn`. PyTorch 1.3 removed all three.

```diff
-    return backend.ReflectionPad2d.apply(x, 0, 1, 2, 0)
+    return F.pad(x, (0, 1, 2, 0), mode='reflect')
```

Padding, upsampling, activations, losses, patches, embeddings, linear layers, recurrent cells and
`CrossMapLRN2d` are covered. The others are reported, and an import stays until its last use is
rewritten.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.classes import is_torch_module
from torchmigrate.analysis.flow import bindings_of, consumers, destinations, producers
from torchmigrate.analysis.kinds import Instance, only
from torchmigrate.analysis.names import is_call_of, qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    is_read,
    method_called_on,
    method_name,
    parent,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, replace
from torchmigrate.sources.project import Project

from ._imports import imports_of, is_within, spelled_out, uses_of
from ._kernel import ATEN, F
from ._leftovers import REMEDY, Leftovers
from ._signatures import as_lambda, bind

codemod = Codemod(__name__, __doc__, Effect.CRASH)

REGISTRIES = ("torch.nn.backends.thnn", "torch.nn._functions.thnn")

# Each name's tensors, its options, and its equal; see `_signatures`.
FUNCTIONS = {
    **{
        f"{name}Pad{d}d": (
            "x",
            f"pad:{'123456'[: 2 * d]}",
            f'{F}.pad({{x}}, {{pad}}, mode="{mode}")',
        )
        for name, mode in (("Reflection", "reflect"), ("Replication", "replicate"))
        for d in (1, 2, 3)
    },
    "Sigmoid": ("x", "", "$torch.sigmoid({x})"),
    "Tanh": ("x", "", "$torch.tanh({x})"),
    "LogSigmoid": ("x", "", F + ".logsigmoid({x})"),
    "Threshold": ("x", "at to inplace=False", F + ".threshold({x}, {at}, {to}, {inplace})"),
    "LeakyReLU": ("x", "slope inplace=False", F + ".leaky_relu({x}, {slope}, {inplace})"),
    "Hardtanh": ("x", "low high inplace=False", F + ".hardtanh({x}, {low}, {high}, {inplace})"),
    "Softplus": ("x", "beta limit", F + ".softplus({x}, {beta}, {limit})"),
    "Softshrink": ("x", "limit", F + ".softshrink({x}, {limit})"),
    "Hardshrink": ("x", "limit", F + ".hardshrink({x}, {limit})"),
    "GatedLinear": ("x", "dim", F + ".glu({x}, {dim})"),
    **{
        f"{name}Loss": (
            "x target",
            "reduction",
            f"{ATEN}.{loss}_loss({{x}}, {{target}}, {{reduction}})",
        )
        for name, loss in (("MSE", "mse"), ("L1", "l1"), ("SmoothL1", "smooth_l1"))
    },
    "SpatialUpSamplingNearest": ("x", "size:HW", F + ".interpolate({x}, {size})"),
    "SpatialUpSamplingBilinear": (
        "x",
        "size:HW aligned=True",
        F + '.interpolate({x}, {size}, mode="bilinear", align_corners={aligned})',
    ),
    "Im2Col": ("x", "k dil pad step", F + ".unfold({x}, {k}, {dil}, {pad}, {step})"),
    "Col2Im": ("x", "size k dil pad step", F + ".fold({x}, {size}, {k}, {dil}, {pad}, {step})"),
    "Linear": ("x weight bias=None", "", F + ".linear({x}, {weight}, {bias})"),
    # -1 meant that no row is padding; now it means the last.
    "Embedding": (
        "x weight",
        "padding max_norm norm by_frequency sparse=False",
        F + ".embedding({x}, {weight}, None if {padding} == -1 else {padding}, "
        "{max_norm}, {norm}, {by_frequency}, {sparse})",
    ),
    "CrossMapLRN2d": (
        "x",
        "size alpha=1e-4 beta=0.75 k=1",
        "$torch.nn.CrossMapLRN2d({size}, {alpha}, {beta}, {k})({x})",
    ),
}
# These take the same arguments as their equals.
RENAMED = {
    "CrossMapLRN2d": "$torch.nn.CrossMapLRN2d",
    "LSTMCell": "$torch.lstm_cell",
    "GRUCell": "$torch.gru_cell",
    "RNNTanhCell": "$torch.rnn_tanh_cell",
    "RNNReLUCell": "$torch.rnn_relu_cell",
}


@codemod.on_project
def functions(project: Project) -> Outcomes:
    uses = [use for alias in imports_of(project, REGISTRIES) for use in uses_of(alias)]
    imported = [
        found for use in (*uses, *spelled_out(project, REGISTRIES)) for found in _named(use)
    ]
    gone: list[ast.AST] = []
    reported: list[ast.AST] = []
    for function, name in dict([*imported, *_of_modules(project)]).items():
        message = f"PyTorch 1.3 removed the THNN backend's `{name}`"
        rewritten = _rewritten(function, name)
        if edits := [replace(*rewritten)] if rewritten else _applied_later(function, name):
            gone.append(function)
            yield Fix(function, message, *edits)
        else:
            reported.append(function)
            yield Report(function, message, REMEDY)
    yield from Leftovers(gone, reported).clear(project, REGISTRIES)


def _named(use: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """The Functions that a dotted name gives, or that are read from the registry that it is."""
    name = str(qualified_name(use)).rpartition(".")[2]
    if name[0].isupper():
        yield use, name
    elif name == "backend":
        yield from (found for registry in consumers(use) for found in _read_from(registry))


def _read_from(registry: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    if isinstance(above := parent(registry), ast.Attribute) and above.attr[0].isupper():
        yield above, above.attr


def _of_modules(project: Project) -> Iterator[tuple[ast.expr, str]]:
    registries = project.attributes_named("_backend") if project.target_mentions("_backend") else ()
    for registry in filter(is_read, registries):
        for function, name in _read_from(registry):
            if "_" not in name and _is_inherited(registry, name):
                yield function, name
        lookup = call_given(registry)
        if lookup and is_call_of(lookup, "builtins.getattr") and _is_inherited(registry, ""):
            yield lookup, ast.unparse(lookup)


def _is_inherited(registry: ast.Attribute, name: str) -> bool:
    """Whether `x._backend` is the one that `nn.Module` set, not the project's own."""
    if bindings_of(registry):
        return any(
            node and is_within(qualified_name(node), REGISTRIES) for node, _ in producers(registry)
        )
    if owners := only(value_of(registry.value), Instance):
        return all(is_torch_module(owner.node) for owner in owners)
    return name in FUNCTIONS or name in RENAMED


def _rewritten(function: ast.expr, name: str) -> tuple[ast.expr, Code] | None:
    applied = method_called_on(function)
    if name in RENAMED and not isinstance(parent(function), ast.Attribute):
        return function, Code(RENAMED[name])
    if name not in FUNCTIONS:
        return None
    tensors, options, code = FUNCTIONS[name]
    if applied and method_name(applied) == "apply":
        holes = bind(f"{tensors} {options}", applied.args)
        return (applied, Code(code, **holes)) if holes else None
    if isinstance(stored := parent(function), ast.Attribute) and stored.attr == "apply":
        return stored, as_lambda(f"{tensors} {options}", code)
    made = call_of(function)
    if made and (called := call_of(made)) and not made.keywords:
        settings, inputs = bind(options, made.args), bind(tensors, called.args)
        if settings is not None and inputs:
            return called, Code(code, **settings, **inputs)
    return None


def _applied_later(function: ast.expr, name: str) -> list[Edit]:
    """For a Function that is kept in a variable, and only ever used by its `apply`."""
    uses = [parent(use) for use in consumers(function) if not destinations(Part(use))]
    applying = [use for use in uses if isinstance(use, ast.Attribute) and use.attr == "apply"]
    if name not in FUNCTIONS or not uses or len(applying) < len(uses):
        return []
    tensors, options, code = FUNCTIONS[name]
    plain = [replace(use, "{function}", function=use.value) for use in applying]
    return [replace(function, as_lambda(f"{tensors} {options}", code)), *plain]
