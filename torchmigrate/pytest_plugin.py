"""The `--torchmigrate-machine` option for pytest.

Pytest loads this in every run, so nothing heavy is imported until the option is given.
"""

from contextlib import ExitStack

import pytest

from torchmigrate.errors import Refusal
from torchmigrate.verify.machines import DEFAULT_GPUS, MachineKind


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("torchmigrate")
    group.addoption(
        "--torchmigrate-machine",
        choices=[kind.value for kind in MachineKind],
        help="run the tests on a simulated machine, and name their device faults",
    )
    group.addoption(
        "--torchmigrate-gpus",
        type=int,
        default=DEFAULT_GPUS,
        metavar="N",
        help=f"how many GPUs the simulated cuda machine has (default: {DEFAULT_GPUS})",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Install the machine before any conftest can ask torch what hardware there is."""
    options = early_config.known_args_namespace
    if options.torchmigrate_machine is None:
        return
    from torchmigrate.verify.runs import require_torch

    try:
        require_torch()
    except Refusal as refusal:
        raise pytest.UsageError(str(refusal)) from None
    if options.torchmigrate_gpus < 1:
        raise pytest.UsageError("--torchmigrate-gpus must be 1 or more")
    from torchmigrate.verify.pytest_reporter import FaultReporter
    from torchmigrate.verify.simulation import simulate

    installed = ExitStack()
    early_config.add_cleanup(installed.close)
    machine = simulate(options.torchmigrate_machine, options.torchmigrate_gpus)
    early_config.pluginmanager.register(FaultReporter(installed.enter_context(machine)))
