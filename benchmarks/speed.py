"""Times whole processes beside TorchFix, and prints ratios of the best wall times.

python -m benchmarks.speed --torchfix PATH [--repeats 3] [ROW ...]
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import growth
from benchmarks.trees import commit_all, unpack_wheels

TOOL = str(Path(sys.executable).with_name("torchmigrate"))
# Each tree's wheels, and the date that its commit gets.
TREES = {
    "small": (["allennlp==0.4.0"], "2018-02-20T12:00"),
    "large": (
        ["allennlp==0.9.0", "espnet==0.7.0", "OpenNMT-py==1.0.0", "pytorch-transformers==1.2.0",
         "flair==0.4.2", "fastai==1.0.50"],
        "2020-05-01T12:00",
    ),
    "untuned": (
        ["pyro-ppl==1.0.0", "transformers==2.5.1", "catalyst==20.3",
         "stanza==1.0.0", "botorch==0.2.0", "captum==0.2.0"],
        "2020-03-20T12:00",
    ),
    "modern": (["transformers==5.27.1"], ""),
}  # fmt: skip
_FILES_IN_SAMPLE = 20
PARSE_AND_WALK = """
import ast, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    for node in ast.walk(ast.parse(path.read_bytes())):
        pass
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


@dataclass
class Bench:
    scratch: Path
    cache: Path
    torchfix: str
    repeats: int

    def tree(self, name: str) -> Path:
        folder = self.scratch / name
        if not folder.exists():
            requirements, date = TREES[name]
            unpack_wheels(requirements, folder, self.cache, date)
        return folder

    def cost(self, command: Sequence[str], tree: Path, repeats: int | None = None) -> Cost:
        """The best of some runs, each in a fresh copy of the tree."""
        costs = []
        for _ in range(repeats or self.repeats):
            copy = shutil.copytree(tree, self.scratch / "copy")
            subprocess.run(["git", "-C", copy, "status"], capture_output=True, check=True)
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=copy, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
            shutil.rmtree(copy)
            if os.waitstatus_to_exitcode(status) not in (0, 1):
                raise SystemExit(f"{command} failed")
        return min(costs)


def peak_memory(command: Sequence[str], tree: Path) -> float:
    """Megabytes of a process and its children together, counting shared pages once. Linux only."""
    process = subprocess.Popen(
        command, cwd=tree, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:
        children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
        peak = max(peak, sum(map(_kilobytes_of, [str(process.pid), *children.stdout.split()])))
        time.sleep(0.1)
    return peak / 1024


def _kilobytes_of(process: str) -> int:
    with suppress(OSError, IndexError):  # It has just ended.
        return int(Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0


def lines_in(tree: Path) -> int:
    return sum(path.read_bytes().count(b"\n") for path in tree.rglob("*.py"))


def applying(bench: Bench, name: str) -> Iterator[str]:
    tree = bench.tree(name)
    theirs = bench.cost([bench.torchfix, "--fix", "--select=ALL", "."], tree, repeats=1)
    yield f"TorchFix, {lines_in(tree):,} lines: {theirs}"
    for command in (["apply", "."], ["apply", ".", "--select", "device,thnn"]):
        ours = bench.cost([TOOL, *command], tree)
        yield f"{' '.join(command)}: {theirs.seconds / ours.seconds:.1f} times as fast ({ours})"


def checking(bench: Bench, name: str) -> Iterator[str]:
    tree = bench.tree(name)
    ours = bench.cost([TOOL, "check", "."], tree, repeats=1)
    floor = bench.cost([sys.executable, "-c", PARSE_AND_WALK, "."], tree, repeats=1)
    ratio = ours.seconds / floor.seconds
    yield f"check, {lines_in(tree):,} lines: {ratio:.2f} times a parse and walk ({ours}; {floor})"
    yield f"check, all processes together: {peak_memory([TOOL, 'check', '.'], tree):.0f} MB"


def starting(bench: Bench, name: str) -> Iterator[str]:
    def share(mine: list[str], other: list[str], tree: Path) -> float:
        ours, theirs = bench.cost([TOOL, *mine], tree), bench.cost([bench.torchfix, *other], tree)
        return ours.seconds / theirs.seconds

    yield f"--help: {share(['--help'], ['--help'], bench.tree('small')):.2f} of TorchFix's time"
    for tree in map(bench.tree, ("small", "untuned")):
        files = sorted(str(path.relative_to(tree)) for path in tree.rglob("*.py"))
        sample = files[:: math.ceil(len(files) / _FILES_IN_SAMPLE)]
        shares = [share(["check", file], ["--select=ALL", file], tree) for file in sample]
        yield (
            f"check, each of {len(sample)} files of {tree.name}: a median {median(shares):.2f} "
            f"of TorchFix's time, from {min(shares):.2f} to {max(shares):.2f}"
        )


def outputs(bench: Bench, name: str) -> Iterator[str]:
    tree = bench.tree("large")
    applied = bench.cost([TOOL, "apply", "."], tree)
    formats = [["check", ".", "--format", each] for each in ("text", "json", "sarif", "github")]
    for command in [["apply", ".", "--dry-run"], *formats]:
        ratio = bench.cost([TOOL, *command], tree).seconds / applied.seconds
        yield f"{' '.join(command)}: {ratio:.2f} of apply's time"


def growing(bench: Bench, name: str) -> Iterator[str]:
    for shape, (generate, size) in growth.SHAPES.items():
        costs = []
        for count in (size, 10 * size):
            folder = bench.scratch / f"{shape}-{count}"
            folder.mkdir()
            for path, text in generate(count).items():
                (folder / path).write_text(text)
            commit_all(folder)
            costs.append(bench.cost([TOOL, "apply", "."], folder))
        small, large = costs
        yield (
            f"ten times the {shape}: {large.seconds / small.seconds:.1f} times the time, "
            f"{large.megabytes / small.megabytes:.1f} times the memory ({small}; {large})"
        )


ROWS: dict[str, Callable[[Bench, str], Iterator[str]]] = {
    "small": applying,
    "large": applying,
    "untuned": applying,
    "modern": checking,
    "start": starting,
    "outputs": outputs,
    "growth": growing,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; the default is all")
    parser.add_argument("--torchfix", required=True, help="TorchFix 0.7.0, in a venv of its own")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cache", type=Path, default=Path("build/wheels"), help="for downloads")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.cache, options.torchfix, options.repeats)
        for name in options.rows or ROWS:
            for line in ROWS[name](bench, name):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
