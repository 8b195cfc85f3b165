"""Runs a program that hard-codes CUDA before and after migration, on several machines."""

from support.migrating import migrate
from support.running import assert_same_output, run

HEADER = "import argparse\nimport torch\nfrom torch import nn\ntorch.manual_seed(0)\n"
EVERYWHERE = ["cpu", "cuda=cuda:0", "mps=mps:0"]


def assert_runs(code, runs):
    migrated = migrate(code, "device").files
    expected = run(code, "cuda")
    for machine, *args in map(str.split, runs):
        assert_same_output(run(migrated, machine, args), expected)
    assert migrate(migrated, "device").files == migrated
