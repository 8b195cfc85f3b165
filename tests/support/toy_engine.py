"""A planner with three textual rules, for testing all that surrounds the real one.

`OLD` becomes `new`, a crash; `DRIFT` becomes `kept`, a silent change that also adds a helper
file and its import; `STUCK` is left for a person.
"""

import re

from torchmigrate.plan import Effect, Finding, Plan, Position, Skipped, Step
from torchmigrate.release import SourceRelease

RULES = (
    ("rename", b"OLD", b"new", Effect.CRASH),
    ("keep-numbers", b"DRIFT", b"kept", Effect.SILENT),
    ("report", b"STUCK", None, Effect.CRASH),
)


def plan_migration(workspace, options, *, with_replacements=False, within=None, **_):
    sources = [path for path in workspace.targets if path.endswith((".py", ".ipynb"))]
    originals = {path: (workspace.root / path).read_bytes() for path in sources}
    current, steps, findings = dict(originals), [], []
    for name, word, cure, effect in RULES:
        paths = [path for path in sources if word in originals[path]]
        for path in paths:
            findings += _findings(path, originals[path], name, word, cure, effect)
        if cure and paths:
            files = {path: current[path].replace(word, cure) for path in paths}
            if effect is Effect.SILENT:
                files = {path: b"import helper; " + content for path, content in files.items()}
                files["helper.py"], originals["helper.py"] = b"kept = 1\n", None
            steps.append(Step(name, f"Replace {word.decode()}", "It is gone.", files))
            current |= files
    changed = {path: originals[path] for step in steps for path in step.files}
    broken = [Skipped(path, "cannot parse it") for path in sources if b"???" in originals[path]]
    release = SourceRelease(options.from_torch or (0, 4, 1), "README.md:3")
    return Plan(workspace.root, release, changed, steps, findings, [*workspace.skipped, *broken])


def _findings(path, content, name, word, cure, effect):
    for number, line in enumerate(content.split(b"\n"), 1):
        for found in re.finditer(word, line):
            start, end = (Position(number, offset + 1) for offset in found.span())
            text, message = line.decode("latin-1"), f"`{word.decode()}` is gone"
            remedy = "" if cure else "Rewrite it"
            yield Finding(path, start, end, text, name, effect, message, bool(cure), remedy)
