"""`torchmigrate verify`"""

from typing import Annotated

import typer

from torchmigrate.cli.terminal import show, tell
from torchmigrate.verify.machines import DEFAULT_GPUS, MachineKind


def verify(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- SCRIPT [ARGS]", show_default=False)
    ] = None,
    machines: Annotated[
        list[MachineKind] | None,
        typer.Option("--machine", help="The machine to simulate; repeatable.  [default: all]"),
    ] = None,
    gpus: Annotated[
        int, typer.Option(min=1, max=64, metavar="N", help="How many GPUs the cuda machine has.")
    ] = DEFAULT_GPUS,
) -> None:
    """Run a program on simulated machines and name its device faults. Needs no GPU.

    This runs your code, with your permissions, once for each machine. Give `-m MODULE` in place of
    SCRIPT to run a module. Exits 0 if every run was clean, else 1.
    """
    from torchmigrate.user_command import check_command
    from torchmigrate.verify.fixes import Fixes
    from torchmigrate.verify.report import outcome_text
    from torchmigrate.verify.runs import require_torch, run_on

    command = command or []
    check_command(command)
    require_torch()
    outcomes = []
    for machine in dict.fromkeys(machines or MachineKind):
        tell([f"Running your code on a simulated {machine} machine"])
        outcomes.append(run_on(machine, gpus, command))
    fixes = Fixes()
    show("".join(outcome_text(outcome, fixes) for outcome in outcomes))
    raise typer.Exit(0 if all(outcome.clean for outcome in outcomes) else 1)
