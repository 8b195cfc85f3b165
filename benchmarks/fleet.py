"""Migrates a fleet of local forks, and checks scaling, memory and resuming after a kill.

python -m benchmarks.fleet [--forks 200]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MODULES = 10
BROKEN_EVERY = 40
MODULE = """\
import numpy as np
import torch
from torch import nn
from torch.autograd import Variable


class Tagger{number}(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM({width}, {width})
        self.scale = np.ones({width}, dtype=np.float)

    def forward(self, x):
        state = Variable(torch.zeros(1, x.size(1), {width}))
        return self.lstm(x, (state, state))[0]


def loss_of(x):
    return Tagger{number}().cuda()(x.cuda()).sum().data[0]
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    report: bytes


def make_fork(folder: Path, index: int) -> str:
    """The URL of a new fork. A few are broken: their repository does not exist."""
    if index % BROKEN_EVERY != BROKEN_EVERY - 1:
        folder.mkdir(parents=True)
        (folder / "requirements.txt").write_text("torch==0.3.1\n")
        for number in range(MODULES):
            (folder / f"model{number}.py").write_text(MODULE.format(number=number, width=index + 1))
        git = ["git", "-C", str(folder), "-c", "user.name=A", "-c", "user.email=a@example.org"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Fork"]):
            subprocess.run([*git, *arguments], check=True)
    return folder.as_uri()


def start(urls: list[str], out: Path, jobs: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "torchmigrate", "batch", f"--out={out}", f"--jobs={jobs}"]
    return subprocess.Popen([*command, *urls], stderr=subprocess.PIPE)


def run(urls: list[str], out: Path, jobs: int) -> Run:
    """Peak memory is that of the largest process, be it the command or one of its workers."""
    began = time.perf_counter()
    with start(urls, out, jobs) as process:
        assert process.stderr
        log = process.stderr.read()
        _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if not (out / "report.json").exists():
        sys.exit(log.decode())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    report = b"".join((out / name).read_bytes() for name in ("report.json", "report.html"))
    return Run(seconds, megabytes, report)


def kill_halfway(urls: list[str], out: Path) -> None:
    with start(urls, out, jobs=2) as process:
        assert process.stderr
        for _ in range(len(urls) // 2):
            process.stderr.readline()
        process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description="Migrate a fleet of local forks.")
    parser.add_argument("--forks", type=int, default=200)
    count = parser.parse_args().forks
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        urls = [make_fork(root / f"owner{index}" / "net", index) for index in range(count)]
        tenth = run(urls[: max(count // 10, 1)], root / "tenth", jobs=2)
        one, two = run(urls, root / "one", jobs=1), run(urls, root / "two", jobs=2)
        kill_halfway(urls, root / "resumed")
        resumed = run(urls, root / "resumed", jobs=2)
        totals = json.loads((root / "two" / "report.json").read_bytes())["totals"]

    same = one.report == two.report == resumed.report
    print("{repositories} forks: {migrated} migrated, {failed} failed".format_map(totals))
    print(f"one job {one.seconds:.1f} s, two jobs {two.seconds:.1f} s: ", end="")
    print(f"{one.seconds / two.seconds:.2f} times as fast")
    print(f"peak memory {two.peak_megabytes:.0f} MB; for a tenth, {tenth.peak_megabytes:.0f} MB")
    print(f"reports of one job, two jobs, and a killed and resumed run are the same: {same}")
    sys.exit(not same or totals["migrated"] != count - count // BROKEN_EVERY)


if __name__ == "__main__":
    main()
