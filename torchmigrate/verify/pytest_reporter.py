"""Adds device faults to pytest's reports."""

import inspect
from collections.abc import Generator
from typing import Any

import pytest

from torchmigrate.verify import simulation
from torchmigrate.verify.faults import fault_behind
from torchmigrate.verify.fixes import Fixes
from torchmigrate.verify.report import fault_text
from torchmigrate.verify.simulation import Machine


class FaultReporter:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._fixes = Fixes()
        # Tracebacks then end where real torch would raise.
        for _, module in inspect.getmembers(simulation, inspect.ismodule):
            vars(module)["__tracebackhide__"] = True

    def pytest_report_header(self) -> str:
        return f"torchmigrate: simulated {self._machine.kind} machine"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        report = yield
        self._explain(report, call)
        return report

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> None:
        if isinstance(report, pytest.CollectReport):
            self._explain(report, call)

    def _explain(self, report: Any, call: pytest.CallInfo[Any]) -> None:
        """The text rides on the report, which is all that a parallel worker sends back."""
        if report.failed and call.excinfo and (fault := fault_behind(call.excinfo.value)):
            report.device_fault = fault_text(fault, self._fixes)
            report.device_fault_line = str(fault.site)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        by_line: dict[str, list[Any]] = {}
        for status in ("failed", "error"):
            for report in terminalreporter.stats.get(status, ()):
                if hasattr(report, "device_fault"):
                    by_line.setdefault(report.device_fault_line, []).append(report)
        if by_line:
            terminalreporter.section(f"device faults on the simulated {self._machine.kind} machine")
        for first, *others in by_line.values():
            more = f" and {len(others)} more" if others else ""
            terminalreporter.write(f"{first.device_fault}  in {first.nodeid}{more}\n")
