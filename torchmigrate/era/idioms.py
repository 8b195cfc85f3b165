"""What the code itself shows: APIs that only old releases had, or only new ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.release import Release, parse_release
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source
from torchmigrate.sources.tokens import is_code_at


class _Sign(NamedTuple):
    """Any of some snippets, parted by spaces, and a pattern that must match around it."""

    release: str
    snippets: str
    pattern: str = ""


_LAST_WORKED_IN = (
    _Sign("0.3.1", "volatile", r"Variable\(.*\bvolatile\s*=\s*True"),
    _Sign("0.3.1", ".volatile", r"\.volatile\s*=\s*(?:True|False)"),
    _Sign("0.3.1", ".data[0]", r"\b(\w*loss\w*)\.data\[0\](?![\[.])"),
    _Sign("0.3.1", "retain_variables", r"\.backward\(.*\bretain_variables\s*="),
    _Sign("0.4.1", "torch.legacy torch.utils.ffi torch.utils.serialization"),
    _Sign(
        "1.0.1",
        ".data.resize_ .data.resize_as_",
        r"\.data\.resize_(?:as_)?\(.*\)\.(?:copy|fill|normal|uniform)_\(",
    ),
    _Sign("1.1", "torch.gesv( torch.potrf( torch.potrs( torch.potri( torch.trtrs("),
    _Sign("1.1", "torch.btrifact( torch.btrisolve("),
    _Sign("1.1", "async", r"\.cuda\(.*\basync\s*="),
    _Sign("1.2", "torch._thnn torch.nn._functions"),
    _Sign("1.7", "torch.rfft( torch.irfft( torch.fft( torch.ifft("),
    _Sign("1.12", "torch.eig( torch.solve( torch.lstsq("),
    _Sign("1.13", "torch.symeig( torch._six"),
)
# No codemod may add or remove a match, or a second run would date the code anew.
_FIRST_CAME_IN = (
    _Sign("2.0", "F.scaled_dot_product_attention( functional.scaled_dot_product_attention("),
    _Sign("2.0", "torch.compile"),
    _Sign("1.10", "torch.autocast( torch.concat("),
    _Sign("1.9", "torch.inference_mode"),
    _Sign("1.8", "rounding_mode", r"\brounding_mode\s*=\s*.floor"),
    _Sign("1.7", "nn.SiLU torch.maximum( torch.minimum( torch.clip( torch.linalg.norm("),
    _Sign("1.7", "set_to_none", r"zero_grad\(set_to_none=True"),
    _Sign("1.6", "torch.amp.GradScaler( torch.cuda.amp.GradScaler("),
    _Sign("1.4", "nn.GELU"),
    _Sign("1.3", "lr_scheduler.OneCycleLR("),
    _Sign("1.3", "grid_sample(", r"grid_sample\(.*\balign_corners\s*=\s*False"),
    _Sign("1.2", "nn.Flatten( optim.AdamW"),
    _Sign("1.2", "nn.Transformer( nn.TransformerEncoder( nn.TransformerDecoder("),
    _Sign("1.2", "nn.TransformerEncoderLayer( nn.TransformerDecoderLayer("),
    _Sign("1.1", "nn.Identity( lr_scheduler.CyclicLR( lr_scheduler.CosineAnnealingWarmRestarts("),
    _Sign("0.4.1", "nn.ModuleDict("),
    _Sign("0.4", "nn.GroupNorm( torch.tensor("),
)
_SIGN_OF_0_4 = re.compile(
    rb"\.item\(\)|torch\.no_grad\(|torch\.device\(|\.to\(device|_normal_\(|_uniform_\("
)
_TESTS_RELEASE = re.compile(rb"(?im)^\s*(?:el)?if .*version.*[<>].*:")


class Idiom(NamedTuple):
    release: Release
    evidence: str


def oldest_ceiling(project: Project) -> Idiom | None:
    """The oldest release after which some line of the project stopped working."""
    # Example notebooks are seldom kept up with the modules beside them.
    are_examples = 2 * sum(source.is_notebook for source, _ in project.code) < len(project.code)

    def is_kept_up(source: Source, code: bytes) -> bool:
        return not (source.is_notebook and are_examples) and not _serves_several_releases(code)

    for idiom in _found(project, _LAST_WORKED_IN, is_kept_up):
        # Code for 0.4 often kept `volatile` and `.data[0]`, which then only warned.
        if idiom.release >= (0, 4, 0) or not uses_0_4(project):
            return idiom
    return None


def _serves_several_releases(code: bytes) -> bool:
    """Such a file keeps old APIs in branches that only old releases take."""
    return b"torch.__version__" in code and bool(_TESTS_RELEASE.search(code))


def python_2_ceiling(project: Project) -> Idiom | None:
    users = [source for source, code in project.code if b"import torch" in code]
    if all(map(is_python_2, users)) and any(it.repairs or "xrange(" in it.text for it in users):
        return Idiom((1, 4, 0), f"{users[0].path} is for Python 2")
    return None


def newest_floor(project: Project, above: Release) -> Idiom | None:
    """The newest release before which some line of the project could not work."""
    signs = [sign for sign in _FIRST_CAME_IN if parse_release(sign.release) > above]
    return next(_found(project, signs, lambda source, code: True), None)


def uses_0_4(project: Project) -> bool:
    return any(_SIGN_OF_0_4.search(code) for _, code in project.code)


def _is_telling(found: re.Match[str]) -> bool:
    """A file may have its own `Variable`, and a loss may be unreduced unless it is trained."""
    text = found.string
    if "volatile" in found[0]:
        return bool(re.search(r"\bautograd\b|import \*", text))
    return not found.lastindex or f"{found[1]}.backward()" in text


def _found(
    project: Project, signs: Sequence[_Sign], counts: Callable[[Source, bytes], bool]
) -> Iterator[Idiom]:
    searches = [(sign, snippet) for sign in signs for snippet in sign.snippets.split()]
    project.words.expect(2 * len(searches))  # Code this old gets as many again from the codemods.
    for sign, snippet in searches:
        for source, code in project.spelling(snippet):
            pattern = sign.pattern or rf"\b{re.escape(snippet)}(?!(?<=\w)\w)"
            if counts(source, code) and re.search(pattern.encode(), code) and not source.problem:
                matches = filter(_is_telling, re.finditer(pattern, source.text))
                if found := next((m for m in matches if is_code_at(source.text, m.start())), None):
                    line = source.document.position(source.original_offset(found.start())).line
                    quoted = found[0].rstrip("(= ").rpartition(" ")[2][-40:]
                    yield Idiom(parse_release(sign.release), f'{source.path}:{line} has "{quoted}"')
                    break
