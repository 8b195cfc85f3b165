"""Signs that code is meant for the CPU, or knew of no other device than CUDA."""

import ast
import re

from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.guards import rules_out_cuda
from torchmigrate.analysis.loaders import in_dataset
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.programs import is_test_file, programs_with
from torchmigrate.analysis.syntax import Def, enclosing_def, parent, source_of, text_of
from torchmigrate.analysis.tensors.gradients import trains
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_ABOUT_DEVICES = ("cuda", "gpu", "device", "mps", ".to(", "accelerat", "lightning")
_MAKES_CUDA_TYPE = rb"torch\.cuda\.\w+Tensor\("
_SHOWCASE = re.compile(r"(^|/)(docs?|examples?|tutorials?|notebooks?)/|\.ipynb$")


@memo
def predates_mps(project: Project) -> bool:
    """Whether the code may be from the time when the only devices were the CPU and CUDA.

    Code that was touched later still is, if it makes tensors with CUDA's types and never names MPS.
    """
    return project.may_predate("1.12") or (
        not project.containing("mps") and any(project.matching("cuda", _MAKES_CUDA_TYPE))
    )


def asks_tensors_for_cuda(project: Project) -> bool:
    return (predates_mps(project) or not project.containing("mps")) and (
        project.mentions("is_cuda")
        or project.mentions("device")
        or any(project.matching("cuda", rb"(?:isinstance|if .*type)\(.*\.cuda\.\w+Tensor"))
    )


def minds_devices(node: ast.AST) -> bool:
    """Whether it stands in recent code that follows its tensors' devices where it needs to."""
    source = source_of(node)
    reads = source.index.attributes.get("device", ())
    return not predates_mps(source.project) and not all(map(qualified_name, reads))


def is_meant_for_cpu(node: ast.AST) -> bool:
    """Whether it stands in a dataset, a test that moves nothing, or the branch without CUDA."""
    conditions = conditions_of(node)
    if in_dataset(node) or _in_cpu_test(node):
        return True
    return any(rules_out_cuda(test, outcome) for test, outcome in conditions)


def is_only_shown(origin: ast.AST, use: ast.AST) -> bool:
    """Whether a test or an example hands its tensor to the library, which is not at fault."""
    return _is_client(source_of(origin)) and not _is_client(source_of(use))


def _is_client(source: Source) -> bool:
    return is_test_file(source) or bool(_SHOWCASE.search(source.path))


def _in_cpu_test(node: ast.AST) -> bool:
    function = enclosing_def(node)
    return function is not None and _is_cpu_test(function)


@memo
def _is_cpu_test(function: Def) -> bool:
    if not is_test_file(source_of(function)):
        return False
    is_test = (
        function.name.startswith(("test_", "setUp"))
        or "test" in getattr(parent(function), "name", "").lower()
    )
    return is_test and not re.search(r"cuda|\.to\(|device=", text_of(function))


@memo
def is_cpu_script(source: Source) -> bool:
    """Whether it trains as soon as it is loaded, in a program that never speaks of a device."""
    if _speaks_of_devices(source):
        return False
    loops = [each for each in source.tree.body if isinstance(each, ast.For | ast.While | ast.Expr)]
    return any(map(trains, loops)) and not any(map(_speaks_of_devices, programs_with(source)))


@memo
def _speaks_of_devices(source: Source) -> bool:
    text = source.text.lower()
    return any(word in text for word in _ABOUT_DEVICES)
