"""The default device: the helper that migrated code calls in the place of a hard-coded CUDA."""

import ast

from torchmigrate.analysis.devices.hardcoded import can_use_mps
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


def default_device(at: ast.AST, wanted: Filling | None = None) -> Code:
    """On a machine with CUDA, this is exactly the device that `.cuda(wanted)` meant."""
    given = [] if wanted is None else [wanted]
    given += [] if can_use_mps(source_of(at)) else ["mps=False"]
    return Code("{helper}({given})", helper=HELPER, given=given)
