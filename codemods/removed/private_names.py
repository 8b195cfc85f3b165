"""Replace private names that PyTorch no longer has.

Old code imports from `torch._six`, `torch._utils` and the data loader's insides, often because
it began as a copy of PyTorch's own. These names have moved or gone, so the import fails.

```diff
-from torch._utils import _accumulate
+from itertools import accumulate as _accumulate
```

`string_classes` is `(str, bytes)`. The `weak_module` and `weak_script` decorators are dropped.
Names that still import stay, as do imports that have a fallback that works. Names with no equal
are reported by `no-successor`.
"""

from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.1")

ZERO_GRADIENTS = Helper(
    "zero_tensor_gradients",
    '''
def zero_tensor_gradients(x):
    """Zero the gradient of a tensor, or of each tensor in a collection."""
    if isinstance(x, torch.Tensor):
        if x.grad is not None:
            x.grad.detach_()
            x.grad.zero_()
    elif isinstance(x, collections.abc.Iterable):
        for element in x:
            zero_tensor_gradients(element)
''',
    ("collections.abc", "torch"),
)
ASSERT_NO_GRAD = Helper(
    "assert_needs_no_grad",
    '''
def assert_needs_no_grad(tensor):
    """Refuse a loss's target that requires a gradient."""
    assert not tensor.requires_grad, "this loss computes no gradient for its target"
''',
    (),
)
TENSOR_TYPES = Helper(
    "TENSOR_TYPE_BY_DTYPE_NAME",
    """
TENSOR_TYPE_BY_DTYPE_NAME = {
    "float64": torch.DoubleTensor,
    "float32": torch.FloatTensor,
    "float16": torch.HalfTensor,
    "int64": torch.LongTensor,
    "int32": torch.IntTensor,
    "int16": torch.ShortTensor,
    "int8": torch.CharTensor,
    "uint8": torch.ByteTensor,
}
""",
)
UNCHANGED = Helper(
    "undecorated",
    '''
def undecorated(definition):
    """Stands in for a decorator that TorchScript no longer needs."""
    return definition
''',
    (),
)

STRINGS, INTEGERS = Code("($builtins.str, $builtins.bytes)"), Code("$builtins.int")
LOADER, INSIDES = "torch.utils.data.dataloader", "torch.utils.data._utils"
WORKER_HOOKS = ("_set_worker_signal_handlers", "_remove_worker_pids", "_error_if_any_worker_fails")
DECORATORS = tuple(
    f"torch._jit_internal.{name}" for name in ("weak_module", "weak_script", "weak_script_method")
)
ROWS: dict[str, Successor] = {
    "torch._six.container_abcs": "collections.abc",
    "torch._six.string_classes": STRINGS,
    "torch._six.int_classes": INTEGERS,
    "torch._six.inf": "math.inf",
    "torch._six.nan": "math.nan",
    "torch._six.queue": "queue",
    "torch._six.builtins": "builtins",
    "torch._six.StringIO": "io.StringIO",
    "torch._six.imap": Code("$builtins.map"),
    "torch._six.FileNotFoundError": Code("$builtins.FileNotFoundError"),
    "torch._six.PY2": Code("False"),
    "torch._six.PY3": Code("True"),
    "torch._six.PY37": Code("True"),
    "torch._utils._accumulate": "itertools.accumulate",
    "torch._C._update_worker_pids": "torch._C._set_worker_pids",
    "torch.autograd.gradcheck.zero_gradients": ZERO_GRADIENTS,
    "torch.nn.modules.loss._assert_no_grad": ASSERT_NO_GRAD,
    "torch.nn.modules.linear._LinearWithBias": "torch.nn.Linear",
    "torch.nn.modules.activation._LinearWithBias": "torch.nn.Linear",
    "torch.nn.modules.utils.container_abcs": "collections.abc",
    "torch.nn.functional._infer_size": "torch.broadcast_shapes",
    "torch._overrides": "torch.overrides",
    "torch.utils.data.sampler._int_classes": INTEGERS,
    "torch.hub._download_url_to_file": "torch.hub.download_url_to_file",
    "torch.utils.model_zoo._download_url_to_file": "torch.hub.download_url_to_file",
    "torch.utils.model_zoo.HASH_REGEX": "torch.hub.HASH_REGEX",
    "torch.utils.model_zoo.urlparse": "urllib.parse.urlparse",
    "torch.utils.model_zoo.urlopen": "urllib.request.urlopen",
    "torch.set_deterministic": "torch.use_deterministic_algorithms",
    "torch.is_deterministic": "torch.are_deterministic_algorithms_enabled",
    "torch.nn._VF": "torch._VF",
    "torch.tensor.Tensor": "torch.Tensor",
    "torch.tensor._TensorBase": "torch.Tensor",
    "torch._TensorBase": "torch.Tensor",
    "torch.testing.rand_like": "torch.rand_like",
    "torch.testing.randn_like": "torch.randn_like",
    f"{LOADER}.string_classes": STRINGS,
    f"{LOADER}.int_classes": INTEGERS,
    f"{LOADER}.container_abcs": "collections.abc",
    f"{LOADER}.numpy_type_map": TENSOR_TYPES,
    f"{LOADER}._use_shared_memory": Code("False"),
    f"{LOADER}.pin_memory_batch": f"{INSIDES}.pin_memory.pin_memory",
    f"{LOADER}.ManagerWatchdog": f"{INSIDES}.worker.ManagerWatchdog",
    f"{LOADER}.MP_STATUS_CHECK_INTERVAL": f"{INSIDES}.MP_STATUS_CHECK_INTERVAL",
    f"{LOADER}._set_SIGCHLD_handler": f"{INSIDES}.signal_handling._set_SIGCHLD_handler",
    f"{LOADER}._update_worker_pids": "torch._C._set_worker_pids",
    **{f"{LOADER}.{name}": f"torch._C.{name}" for name in WORKER_HOOKS},
    f"{INSIDES}.collate.string_classes": STRINGS,
    f"{INSIDES}.collate.int_classes": INTEGERS,
    f"{INSIDES}.collate.container_abcs": "collections.abc",
    f"{INSIDES}.collate.numpy_type_map": TENSOR_TYPES,
    f"{INSIDES}.pin_memory.pin_memory_batch": f"{INSIDES}.pin_memory.pin_memory",
    **dict.fromkeys(DECORATORS, UNCHANGED),
}

Moves(codemod, ROWS, emptied=("torch._six",), needless=DECORATORS).subscribe()
