"""What the code itself shows: APIs that only old releases had, or only new ones."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.release import Release, parse_release
from torchmigrate.sources.project import Project
from torchmigrate.sources.tokens import is_code_at

# Each row: a release, a word to search for, and the pattern that must match around it.
_LAST_WORKED_IN = (
    ("0.3.1", "volatile", r"Variable\(.*\bvolatile\s*=\s*True"),
    ("0.3.1", ".data[0]", r"loss\w*\.data\[0\](?![\[.])"),
    ("0.3.1", "retain_variables", r"retain_variables\s*="),
    ("0.4.1", "torch.", r"torch\.(?:legacy|utils\.ffi|utils\.serialization)\b"),
    ("1.1", "torch.", r"torch\.(?:gesv|potrf|potrs|potri|trtrs|btrifact|btrisolve)\("),
    ("1.1", "async", r"\.cuda\(.*\basync\s*="),
    ("1.2", "_thnn", r"torch\._thnn\b"),
    ("1.7", "fft(", r"torch\.(?:i?rfft|i?fft)\("),
    ("1.13", "_six", r"torch\._six\b"),
)
# Nothing that a codemod writes belongs here, or a second run would date the code anew.
_FIRST_CAME_IN = (
    ("2.0", "scaled_dot", r"(?:F|functional)\.scaled_dot_product_attention\("),
    ("2.0", "torch.compile", r"torch\.compile\b"),
    ("1.9", "inference_mode", r"torch\.inference_mode\b"),
    ("1.7", "nn.SiLU", r"nn\.SiLU\b"),
    ("1.4", "nn.GELU", r"nn\.GELU\b"),
    ("1.2", "AdamW", r"optim\.AdamW\b"),
    ("1.2", "nn.Transformer", r"nn\.Transformer(?:Encoder|Decoder)?(?:Layer)?\("),
    ("0.4", "torch.tensor(", r"torch\.tensor\("),
)
_SIGN_OF_0_4 = re.compile(
    rb"\.item\(\)|torch\.no_grad\(|torch\.device\(|\.to\(device|_normal_\(|_uniform_\("
)


class Idiom(NamedTuple):
    release: Release
    evidence: str


def oldest_ceiling(project: Project) -> Idiom | None:
    """The oldest release after which some line of the project stopped working."""
    for idiom in _found(project, _LAST_WORKED_IN):
        # Code for 0.4 often kept `volatile` and `.data[0]`, which then only warned.
        if idiom.release >= (0, 4, 0) or not uses_0_4(project):
            return idiom
    return None


def newest_floor(project: Project) -> Idiom | None:
    """The newest release before which some line of the project could not work."""
    return next(_found(project, _FIRST_CAME_IN), None)


def uses_0_4(project: Project) -> bool:
    return any(_SIGN_OF_0_4.search(code) for _, code in project.code)


def _found(project: Project, rows: tuple[tuple[str, str, str], ...]) -> Iterator[Idiom]:
    for release, word, pattern in rows:
        needle = word.encode()
        for source, code in project.code:
            if needle in code and re.search(pattern.encode(), code) and not source.problem:
                matches = re.finditer(pattern, source.text)
                if found := next((m for m in matches if is_code_at(source.text, m.start())), None):
                    line = source.document.position(source.original_offset(found.start())).line
                    quoted = found[0].rstrip("(= ").rpartition(" ")[2][-40:]
                    yield Idiom(parse_release(release), f'{source.path}:{line} has "{quoted}"')
                    break
