"""What the code itself shows: APIs that only old releases had, or only new ones."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.release import Release, parse_release
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source
from torchmigrate.sources.tokens import is_code_at

# Each row: a release, a word to search for, and the pattern that must match around it.
_LAST_WORKED_IN = (
    ("0.3.1", "volatile", r"Variable\(.*\bvolatile\s*=\s*True"),
    ("0.3.1", ".volatile", r"\.volatile\s*=\s*(?:True|False)"),
    ("0.3.1", ".data[0]", r"\b(\w*loss\w*)\.data\[0\](?![\[.])"),
    ("0.3.1", "retain_variables", r"\.backward\(.*\bretain_variables\s*="),
    ("0.4.1", "torch.", r"torch\.(?:legacy|utils\.ffi|utils\.serialization)\b"),
    ("1.0.1", ".data.resize_", r"\.data\.resize_(?:as_)?\(.*\)\.(?:copy|fill|normal|uniform)_\("),
    ("1.1", "torch.", r"torch\.(?:gesv|potrf|potrs|potri|trtrs|btrifact|btrisolve)\("),
    ("1.1", "async", r"\.cuda\(.*\basync\s*="),
    ("1.2", "_thnn", r"torch\._thnn\b"),
    ("1.2", "nn._functions", r"torch\.nn\._functions\b"),
    ("1.7", "fft(", r"torch\.(?:i?rfft|i?fft)\("),
    ("1.12", "torch.", r"torch\.(?:eig|solve|lstsq)\("),
    ("1.13", "symeig", r"torch\.symeig\("),
    ("1.13", "_six", r"torch\._six\b"),
)
# No codemod may add or remove a match, or a second run would date the code anew.
_FIRST_CAME_IN = (
    ("2.0", "scaled_dot", r"(?:F|functional)\.scaled_dot_product_attention\("),
    ("2.0", "torch.compile", r"torch\.compile\b"),
    ("1.9", "inference_mode", r"torch\.inference_mode\b"),
    ("1.7", "nn.SiLU", r"nn\.SiLU\b"),
    ("1.7", "set_to_none=True", r"zero_grad\(set_to_none=True"),
    ("1.6", "GradScaler", r"torch\.(?:cuda\.)?amp\.GradScaler\("),
    ("1.4", "nn.GELU", r"nn\.GELU\b"),
    ("1.3", "OneCycleLR", r"lr_scheduler\.OneCycleLR\("),
    ("1.3", "grid_sample(", r"grid_sample\(.*\balign_corners\s*=\s*False"),
    ("1.2", "nn.Flatten", r"\bnn\.Flatten\("),
    ("1.2", "AdamW", r"optim\.AdamW\b"),
    ("1.2", "nn.Transformer", r"nn\.Transformer(?:Encoder|Decoder)?(?:Layer)?\("),
    ("1.1", "nn.Identity", r"\bnn\.Identity\("),
    ("1.1", "lr_scheduler.C", r"lr_scheduler\.(?:CyclicLR|CosineAnnealingWarmRestarts)\("),
    ("0.4.1", "nn.ModuleDict", r"\bnn\.ModuleDict\("),
    ("0.4", "nn.GroupNorm", r"\bnn\.GroupNorm\("),
    ("0.4", "torch.tensor(", r"torch\.tensor\("),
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
    modules = [entry for entry in project.code if not entry[0].is_notebook]
    kept_up = modules if 2 * len(modules) > len(project.code) else project.code
    kept_up = [(source, code) for source, code in kept_up if not _serves_several_releases(code)]
    for idiom in _found(_LAST_WORKED_IN, kept_up):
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
    rows = [row for row in _FIRST_CAME_IN if parse_release(row[0]) > above]
    return next(_found(rows, project.code), None)


def uses_0_4(project: Project) -> bool:
    return any(_SIGN_OF_0_4.search(code) for _, code in project.code)


def _is_telling(found: re.Match[str]) -> bool:
    """A file may have its own `Variable`, and a loss may be unreduced unless it is trained."""
    text = found.string
    if "volatile" in found[0]:
        return bool(re.search(r"\bautograd\b|import \*", text))
    return not found.lastindex or f"{found[1]}.backward()" in text


def _found(
    rows: Sequence[tuple[str, str, str]], files: Sequence[tuple[Source, bytes]]
) -> Iterator[Idiom]:
    for release, word, pattern in rows:
        needle = word.encode()
        for source, code in files:
            if needle in code and re.search(pattern.encode(), code) and not source.problem:
                matches = filter(_is_telling, re.finditer(pattern, source.text))
                if found := next((m for m in matches if is_code_at(source.text, m.start())), None):
                    line = source.document.position(source.original_offset(found.start())).line
                    quoted = found[0].rstrip("(= ").rpartition(" ")[2][-40:]
                    yield Idiom(parse_release(release), f'{source.path}:{line} has "{quoted}"')
                    break
