"""Report dependency pins that would reinstall the old PyTorch.

A pin such as `torch==0.4.1` makes `pip install` bring back a release that the migrated code no
longer runs on, if that release can be installed at all.

```text
torch==1.0.1
```

The pin is reported and never edited: which releases to allow is the maintainer's choice, and the
pin is also the best evidence of the release that the code was written for.
"""

from torchmigrate.engine.codemod import Codemod, Outcomes, Region, Report
from torchmigrate.era.statements import pins
from torchmigrate.plan import Effect
from torchmigrate.release import format_release
from torchmigrate.sources.project import Project

codemod = Codemod(__name__, __doc__, Effect.ADVICE)

OLDEST_WANTED = (2, 0, 0)


@codemod.on_project
def old_pins(project: Project) -> Outcomes:
    wanted = min(OLDEST_WANTED, project.target)
    for pin in pins(project):
        if pin.cap and pin.cap <= wanted:
            yield Report(
                Region(pin.source, pin.start, pin.end),
                f"this pin installs a PyTorch older than {format_release(wanted)}",
                "raise or remove it when you merge the migration",
            )
