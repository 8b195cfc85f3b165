"""Which of torch's layers a call runs, and whether they have weights."""

import ast
import re

from torchmigrate.analysis import calls
from torchmigrate.analysis.classes import library_bases
from torchmigrate.analysis.kinds import (
    Instance,
    Made,
    some,
)
from torchmigrate.analysis.syntax import enclosing, method_name, receiver
from torchmigrate.analysis.values import value_of

_NO_WEIGHTS = re.compile(
    r"Loss|Pool|Pad|Dropout|Upsampl|Shuffle|Soft|Sigmoid|Tanh|Identity|Flatten|[fF]old|Distance"
    r"|Similarity|(?<!PRe)LU|InstanceNorm|ResponseNorm"
)


def layer_has_weights(name: str) -> bool:
    return not _NO_WEIGHTS.search(name)


def layer_called(call: ast.Call) -> ast.expr:
    """`layer` in `layer(x)` and in `layer.forward(x)`."""
    return receiver(call) if method_name(call) == "forward" else call.func


def layer_names(call: ast.Call) -> list[str]:
    """The classes of torch's whose `forward` a call can run."""
    layer = value_of(layer_called(call))
    names = [made.name for made in some(layer, Made)]
    if heirs := some(layer, Instance):
        inherited = () if calls.sites(call) else (library_bases(heir.node) for heir in heirs)
        names += [base for bases in inherited for base in bases if base != "torch.nn.Module"]
    if (
        "builtins.super" in names
        and not calls.sites(call)
        and (cls := enclosing(call, ast.ClassDef))
    ):
        names = library_bases(cls)
    return [name for name in names if name.startswith("torch.nn.")]
