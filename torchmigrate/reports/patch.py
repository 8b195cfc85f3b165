"""A plan as a patch that `git apply` accepts in the project's root."""

import re

from torchmigrate.git.diffs import diff_plan
from torchmigrate.plan import Plan

_GIT_HEADER = re.compile(rb"^diff --git .*\n(?:new file .*\n)?index .*\n(?=--- )", re.MULTILINE)
_NEW_FILE = re.compile(rb'^(diff --git "?)b/', re.MULTILINE)


def render_patch(plan: Plan) -> bytes:
    if not plan.steps:
        return b""
    patch = _NEW_FILE.sub(rb"\1a/", diff_plan(plan, plan.results, context=3))
    if (plan.root / ".git").exists():
        return patch
    # Should the folder lie inside a repository, git's own headers would count from that one's root.
    return _GIT_HEADER.sub(b"", patch)
