"""What a CUDA tensor type such as `torch.cuda.FloatTensor` places, also under other names."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.devices.hardcoded import hard_coded
from torchmigrate.analysis.devices.settings import makers_of_setting
from torchmigrate.analysis.devices.spellings import cuda_type
from torchmigrate.analysis.devices.takers import final_uses
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import argument, call_given, call_of, method_name, source_of
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source


@memo
def placing_calls(mention: ast.expr) -> Sequence[ast.Call] | None:
    """The constructor and `.type(...)` calls that get this type and never another.

    None if the type is also used in some other way.
    """
    found = []
    for use in final_uses(mention):
        call = call_of(use) or cast_to(use)
        if call is None or not all(_is_same(made, mention) for made in makers_of_setting(use)):
            return None
        found.append(call)
    return found


def cast_to(use: ast.AST) -> ast.Call | None:
    call = call_given(use)
    is_cast = call and method_name(call) == "type" and argument(call, 0, "dtype", "dst_type") is use
    return call if is_cast else None


def _is_same(made: ast.AST | None, mention: ast.expr) -> bool:
    is_equal = made is not None and cuda_type(made) == cuda_type(mention)
    return is_equal and made is not None and made in hard_coded(source_of(made))


@memo
def placing_calls_by_file(project: Project) -> dict[Source, set[ast.Call]]:
    found: dict[Source, set[ast.Call]] = {}
    for source in project.matching(
        "cuda", rb"(?m)cuda(\.[\w.]*Tensor\b| +import\b| +as\b|\s*(#|$))"
    ):
        mentions = filter(cuda_type, hard_coded(source)) if "Tensor" in source.text else ()
        for call in (call for mention in mentions for call in placing_calls(mention) or ()):
            found.setdefault(source_of(call), set()).add(call)
    return found
