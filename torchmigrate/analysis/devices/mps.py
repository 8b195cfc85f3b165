"""Whether a program can run on Apple's GPU."""

import ast
import re

from torchmigrate.analysis.devices.doubles import NARROWING_CASTS, is_numpy_double
from torchmigrate.analysis.devices.guards import guards_of
from torchmigrate.analysis.devices.hardcoded import guarded_placements, hard_coded
from torchmigrate.analysis.devices.leaders import leader_either_way
from torchmigrate.analysis.devices.own_methods import switches_cuda_on
from torchmigrate.analysis.devices.spellings import cuda_type, is_cuda_call
from torchmigrate.analysis.devices.tensor_types import placing_calls
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import programs_with, with_imports
from torchmigrate.analysis.syntax import (
    Def,
    enclosing_def,
    method_called_on,
    method_name,
    parent,
    receiver,
)
from torchmigrate.sources.source import Source

_FLOAT64 = re.compile(r"\.double\(\)|\b(?!np\.|numpy\.)\w+\.(?:float64|double)\b|DoubleTensor")


@memo
def can_use_mps(source: Source) -> bool:
    """Not beside float64, which MPS lacks, nor beside guards that would leave tensors behind."""
    return not any(
        _uses_float64(each) or _chooses_cuda_or_cpu(each) for each in programs_with(source)
    )


@memo
def needs_float64(source: Source) -> bool:
    return any(map(_uses_float64, with_imports([source])))


@memo
def _uses_float64(source: Source) -> bool:
    return _moves_numpy_doubles(source) or any(
        "#" not in source.text[source.line_start(found.start()) : found.start()]
        for found in _FLOAT64.finditer(source.text)
    )


def _moves_numpy_doubles(source: Source) -> bool:
    """A move that a cast follows at once is rewritten to cast first."""
    if not source.has_text("numpy") or not source.has_text(".cuda("):
        return False
    return any(
        isinstance(move, ast.Call)
        and is_cuda_call(move)
        and method_name(method_called_on(move)) not in NARROWING_CASTS
        and is_numpy_double(receiver(move))
        for move in hard_coded(source)
    )


@memo
def _chooses_cuda_or_cpu(source: Source) -> bool:
    """A guard on a tensor's own `is_cuda` is rewritten to follow that tensor anywhere."""
    if any(cuda_type(node) and placing_calls(node) is None for node in hard_coded(source)):
        return True
    own = source.index.declarations.get("cuda", ())
    if any(isinstance(method, Def) and switches_cuda_on(method) for method in own):
        return True
    guards = [guards_of(node)[0] for node in guarded_placements(source)]
    return not all(leader_either_way(test, test) or _knows_mps(test) for test, _ in guards)


def _knows_mps(test: ast.expr) -> bool:
    return ".mps." in ast.unparse(enclosing_def(test) or parent(test))
