"""Stop importing what PyTorch removed with no equal.

Some modules and functions went with no equal: `torch.legacy`, `load_lua`, `torch.utils.ffi`, the
data loader's worker loop. An import of one stops the whole file, even if nothing uses it.

```diff
-from torch.utils.serialization import load_lua
```

An import that is in use is reported, with what to use in its place. If only functions use it, it
also moves into them, so that the rest of the file works. One that has a fallback stays.
"""

import ast

from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.readers import is_taken
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import parent
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import drop_import
from torchmigrate.plan import Effect

from ._late_imports import deferred

codemod = Codemod(__name__, __doc__, Effect.CRASH)

KERNELS = "torch.nn._functions"
LOADER_INSIDES = "the loader's insides were rewritten; use `DataLoader` with a `collate_fn`"
PIVOTED = "use `torch.linalg.ldl_factor`, or SciPy's `lapack.dpstrf`"
GROUPS = [
    ("torch", "legacy", "rebuild the model from `torch.nn` layers"),
    ("torch", "pstrf", PIVOTED),
    ("torch.utils", "ffi", "port the extension to `torch.utils.cpp_extension`"),
    ("torch.utils", "trainer", "write the training loop out"),
    (
        "torch.utils.serialization",
        "load_lua read_lua_file",
        "convert the file once on PyTorch 0.4.1, or read it with the `torchfile` package",
    ),
    ("torch._six", "with_metaclass", "write `class C(Base, metaclass=Meta)`"),
    ("torch._six", "raise_from", "write `raise error from cause`"),
    ("torch._six", "get_function_from_type bind_method istuple", "use plain Python 3"),
    ("torch.autograd", "StochasticFunction stochastic_function", "use `torch.distributions`"),
    ("torch.autograd.gradcheck", "iter_tensors make_jacobian", "use `torch.autograd.functional`"),
    ("torch.distributed", "deprecated", "use `torch.distributed`"),
    (
        "torch.distributed",
        "all_gather_multigpu all_reduce_multigpu broadcast_multigpu reduce_multigpu",
        "run one process for each GPU, and drop `_multigpu` from the name",
    ),
    ("torch.jit", "get_trace_graph", "use `torch.jit.trace(...).graph`"),
    (
        KERNELS,
        "rnn dropout vision linear conv loss padding packing",
        "use the layers of `torch.nn`",
    ),
    ("torch.nn.functional", "_pointwise_loss", "compute the loss, then its `mean()` or `sum()`"),
    ("torch.nn.grad", "_grad_input_padding", "use `torch.nn.grad.conv2d_input`"),
    (
        "torch.nn.parallel",
        "deprecated distributed_cpu DistributedDataParallelCPU",
        "use `DistributedDataParallel` with no `device_ids`",
    ),
    ("torch.onnx", "symbolic symbolic_registry", "use `torch.onnx.register_custom_op_symbolic`"),
    ("torch.onnx", "_export", "use `torch.onnx.export`, and call the model for its output"),
    ("torch.onnx", "set_training", "pass `training=` to `torch.onnx.export`"),
    (
        "torch.utils.data.dataloader",
        "_worker_loop _pin_memory_loop _worker_manager_loop",
        LOADER_INSIDES,
    ),
    ("torchvision.datasets", "Kinetics400", 'use `Kinetics(..., num_classes="400")`'),
    (
        "torchvision.models.mobilenet",
        "ConvBNReLU",
        "use `torchvision.ops.Conv2dNormActivation` with `activation_layer=nn.ReLU6`",
    ),
    (
        "torchvision.models.mobilenetv2",
        "ConvBNReLU ConvBNActivation",
        "use `torchvision.ops.Conv2dNormActivation` with `activation_layer=nn.ReLU6`",
    ),
    ("torchvision.ops", "_new_empty_tensor new_empty_tensor", "use `tensor.new_empty(shape)`"),
]
REMEDIES = {f"{owner}.{name}": remedy for owner, names, remedy in GROUPS for name in names.split()}


@codemod.on_import(*REMEDIES)
def imported(alias: ast.alias) -> Outcomes:
    dotted = imported_name(alias)
    name = next(gone for gone in REMEDIES if f"{dotted}.".startswith(f"{gone}."))
    if is_for_other_releases(alias):
        return
    if _is_used(alias):
        yield Report(alias, f"`{name}` was removed", REMEDIES[name])
        # A file that needs `ffi` is the extension itself, and has nothing else to offer.
        if name != "torch.utils.ffi" and (edits := deferred(alias)):
            yield Fix(alias, f"importing `{name}` stops code that does not use it", *edits)
    else:
        yield Fix(alias, f"`{name}` was removed, and is not used here", *drop_import(alias))


@codemod.on_import(KERNELS)
def package_of_kernels(alias: ast.alias) -> Outcomes:
    """What is used from inside it has a row above, or belongs to the THNN codemods."""
    if imported_name(alias) == KERNELS and not _is_used(alias) and not is_for_other_releases(alias):
        yield Fix(alias, f"`{KERNELS}` was removed, and is not used here", *drop_import(alias))


def _is_used(alias: ast.alias) -> bool:
    """`import torch.legacy` binds `torch`; the uses of `torch.legacy` are reported on their own."""
    if isinstance(parent(alias), ast.Import) and not alias.asname:
        return False
    return alias.name == "*" or is_taken(alias)


@codemod.on_reference(*REMEDIES)
def used(node: ast.expr) -> Outcomes:
    name = str(qualified_name(node))
    if isinstance(node, ast.Attribute) and not is_for_other_releases(node):
        yield Report(node, f"`{name}` was removed", REMEDIES[name])


@codemod.on_method("pstrf")
def pivoted_cholesky(call: ast.Call) -> Outcomes:
    if is_tensor_method(call, if_unknown=True) and not is_for_other_releases(call):
        yield Report(call, "`torch.pstrf` was removed", PIVOTED)
