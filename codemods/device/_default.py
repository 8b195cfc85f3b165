"""The default device: the helper that migrated code calls in the place of a hard-coded CUDA."""

import ast

from torchmigrate.analysis.devices.mps import can_use_mps, needs_float64
from torchmigrate.analysis.syntax import source_of
from torchmigrate.rewriting import Code, Helper
from torchmigrate.rewriting.templates import Filling

HELPER = Helper(
    "default_device",
    '''
def default_device(wanted=None, mps=True):
    """The device asked for, CUDA by default. Without CUDA, Apple's GPU or else the CPU."""
    if isinstance(wanted, int):
        wanted = "cpu" if wanted < 0 else "cuda:%d" % wanted
    device = torch.device("cuda" if wanted is None else wanted)
    # Unlike is_available(), this leaves CUDA_VISIBLE_DEVICES open to change.
    if device.type != "cuda" or torch.cuda.device_count() > 0:
        return device
    return torch.device("mps" if mps and torch.backends.mps.is_available() else "cpu")
''',
)
WEIGHTS_DEVICE = Helper(
    "weights_device",
    '''
def weights_device(module):
    """Where a module's weights are. None if it lists none, like a DataParallel replica."""
    weight = next(module.parameters(), None)
    return None if weight is None else weight.device
''',
    imports=(),
)
STATE_TO = Helper(
    "state_to",
    '''
def state_to(state, device):
    """A recurrent layer's state on a device: a tensor, a pair of them, or None."""
    if isinstance(state, (tuple, list)):
        return tuple(part.to(device) for part in state)
    return state.to(device) if torch.is_tensor(state) else state
''',
)


def default_device(
    at: ast.AST, wanted: Filling | None = None, *, for_outsiders: bool = False
) -> Code:
    """On a machine with CUDA, this is exactly the device that `.cuda(wanted)` meant.

    A default `for_outsiders` is one that the project's own programs never fall back on.
    """
    source = source_of(at)
    allows_mps = not needs_float64(source) if for_outsiders else can_use_mps(source)
    given = [] if wanted is None else [wanted]
    given += [] if allows_mps else ["mps=False"]
    return Code("{helper}({given})", helper=HELPER, given=given)


def weights_device_or(module: str, default: Code) -> Code:
    template = "{find}({module}) or {default}"
    return Code(template, find=WEIGHTS_DEVICE, module=module, default=default)
