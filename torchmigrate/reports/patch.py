"""A plan as a patch that `git apply` accepts in the project's root."""

import os
import re
import tempfile
from pathlib import Path

from torchmigrate.git.listing import top_level
from torchmigrate.git.process import query
from torchmigrate.plan import Plan

_DIFF = ("diff", "--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--text", "a", "b")
_GIT_HEADER = re.compile(rb"^diff --git .*\n(?:new file .*\n)?index .*\n(?=--- )", re.MULTILINE)
_NEW_FILE = re.compile(rb'^(diff --git "?)b/', re.MULTILINE)


def render_patch(plan: Plan) -> bytes:
    """Git computes it: `difflib` takes minutes on a long file with many similar lines."""
    if not plan.steps:
        return b""
    with tempfile.TemporaryDirectory(prefix="torchmigrate-") as name:
        scratch = Path(name).resolve()
        (scratch / "a").mkdir()
        for path, content in plan.results.items():
            executable = _is_executable(plan.root / path)
            _write(scratch / "b" / path, content, executable)
            if (original := plan.originals[path]) is not None:
                _write(scratch / "a" / path, original, executable)
        patch = query(scratch, *_DIFF, allow=(0, 1), env=_without_configuration(scratch))
    if top_level(plan.root) not in (None, plan.root):
        # Inside another repository, git's own headers would count from that one's root.
        return _GIT_HEADER.sub(b"", patch)
    return _NEW_FILE.sub(rb"\1a/", patch)


def _is_executable(file: Path) -> bool:
    return file.is_file() and bool(file.stat().st_mode & 0o100)


def _write(file: Path, content: bytes, executable: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(0o700 if executable else 0o600)


def _without_configuration(scratch: Path) -> dict[str, str]:
    return {
        "HOME": str(scratch),
        "XDG_CONFIG_HOME": str(scratch),
        "GIT_CEILING_DIRECTORIES": str(scratch.parent),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "0",
        "GIT_CONFIG_PARAMETERS": "",
    }
