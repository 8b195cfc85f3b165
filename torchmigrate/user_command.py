"""The `SCRIPT [ARGS]` or `-m MODULE [ARGS]` that `verify` and `compare` run."""

from collections.abc import Sequence
from pathlib import Path

from torchmigrate.errors import Refusal


def check_command(command: Sequence[str]) -> None:
    usage = "give `-- SCRIPT [ARGS]` or `-- -m MODULE [ARGS]`"
    if not command or list(command) == ["-m"]:
        raise Refusal(f"nothing to run; {usage}")
    script = Path(command[0])
    if command[0] == "-m":
        return
    if not script.exists():
        raise Refusal(f"there is no script {script}; {usage}, without `python` before it")
    if script.suffix in (".ipynb", ".sh") or (
        script.is_dir() and not any(script.glob("__main__.py"))
    ):
        raise Refusal(f"{script} is not a Python script; {usage}")
