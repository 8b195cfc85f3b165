"""Use the current names of renamed functions and classes.

These still work, but warn or are announced for removal: the initialisers without a trailing
underscore, `clip_grad_norm`, `NLLLoss2d`, `F.upsample`, `torch.ger`, and `functorch`'s transforms.
Each new name takes the same arguments and gives the same result.

```diff
-nn.init.xavier_uniform(layer.weight)
+nn.init.xavier_uniform_(layer.weight)
```

`F.sigmoid` and `F.tanh` no longer warn, and stay. So does `weight_norm`, whose successor changes
a checkpoint's keys.
"""

from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="2.0")

INITIALISERS = ("uniform", "normal", "constant", "eye", "dirac", "xavier_uniform", "xavier_normal",
                "kaiming_uniform", "kaiming_normal", "orthogonal", "sparse")  # fmt: skip
TRANSFORMS = ("vmap", "grad", "grad_and_value", "vjp", "jvp", "jacrev", "jacfwd", "hessian",
              "functionalize")  # fmt: skip
ROWS = {
    **{f"torch.nn.init.{name}": f"torch.nn.init.{name}_" for name in INITIALISERS},
    **{f"functorch.{name}": f"torch.func.{name}" for name in TRANSFORMS},
    "torch.nn.utils.clip_grad_norm": "torch.nn.utils.clip_grad_norm_",
    "torch.nn.utils.clip_grad.clip_grad_norm": "torch.nn.utils.clip_grad.clip_grad_norm_",
    "torch.nn.NLLLoss2d": "torch.nn.NLLLoss",
    "torch.nn.functional.upsample": "torch.nn.functional.interpolate",
    "torch.ger": "torch.outer",
    "torch.cuda.memory_cached": "torch.cuda.memory_reserved",
    "torch.cuda.max_memory_cached": "torch.cuda.max_memory_reserved",
    "torch.cuda.reset_max_memory_allocated": "torch.cuda.reset_peak_memory_stats",
    "torch.cuda.reset_max_memory_cached": "torch.cuda.reset_peak_memory_stats",
    "torch.distributed.reduce_op": "torch.distributed.ReduceOp",
}

Moves(codemod, ROWS, message="`{}` is deprecated", skip=is_guarded).subscribe()
