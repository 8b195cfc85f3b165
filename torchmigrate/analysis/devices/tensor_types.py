"""What a CUDA tensor type such as `torch.cuda.FloatTensor` places, also under other names."""

import ast
import re
from collections.abc import Sequence

from torchmigrate.analysis.devices.hardcoded import hard_coded
from torchmigrate.analysis.devices.settings import makers_of_setting
from torchmigrate.analysis.devices.spellings import cuda_type
from torchmigrate.analysis.devices.takers import final_uses
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import argument, call_given, call_of, method_name, source_of
from torchmigrate.sources.project import Project, parsed_near
from torchmigrate.sources.source import Source

_NAMES_TYPE = re.compile(rb"(?m)cuda(\.[\w.]*Tensor\b| +import\b| +as\b|\s*(#|$))")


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


def placing_calls_in(source: Source) -> set[ast.Call]:
    """Also those whose CUDA type is named in another file."""
    related = parsed_near(source, _naming_types(source.project))
    found = (call for other in related for call in _placed_by(other))
    return {call for call in found if source_of(call) is source}


@memo
def _naming_types(project: Project) -> list[Source]:
    named = project.containing("cuda")
    return [source for source, code in named if b"Tensor" in code and _NAMES_TYPE.search(code)]


@memo
def _placed_by(source: Source) -> list[ast.Call]:
    mentions = filter(cuda_type, hard_coded(source))
    return [call for mention in mentions for call in placing_calls(mention) or ()]
