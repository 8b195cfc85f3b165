"""The message of a codemod's commit."""

import textwrap
from collections import Counter

from torchmigrate import __version__
from torchmigrate.git.listing import CODEMOD_TRAILER, TRAILER
from torchmigrate.plan import Effect, Plan, Step
from torchmigrate.release import format_release
from torchmigrate.wording import counted, printable

_WIDTH = 72
_MOST_FILES = 20


def commit_message(plan: Plan, step: Step) -> str:
    """What the step changed, where, and why."""
    fixes = [found for found in plan.findings if found.fixed and found.codemod == step.codemod]
    paragraphs = [step.title, *map(_filled, step.reason.split("\n\n"))]
    source = plan.source_release
    if source.release and any(found.effect is Effect.SILENT for found in fixes):
        release = format_release(source.release)
        paragraphs.append(
            _filled(f"This keeps the numbers of torch {release} ({source.evidence}).")
        )
    places = Counter(found.path for found in fixes)
    files = [f"- {printable(path)}{_note(plan, path, places[path])}" for path in sorted(step.files)]
    if len(files) > _MOST_FILES:
        files[_MOST_FILES:] = [f"- and {counted(len(files) - _MOST_FILES, 'more file')}"]
    trailers = f"{CODEMOD_TRAILER} {step.codemod}\n{TRAILER} {__version__}\n"
    return "\n\n".join(filter(None, [*paragraphs, "\n".join(files), trailers]))


def _filled(text: str) -> str:
    words = printable(" ".join(text.split()))
    return textwrap.fill(words, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _note(plan: Plan, path: str, places: int) -> str:
    if plan.originals[path] is None:
        return " (new)"
    return f" ({counted(places, 'place')})" if places else ""
