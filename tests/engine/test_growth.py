"""Counts calls, which unlike seconds are the same on every machine."""

import cProfile

import pytest
from support.migrating import migrate

from benchmarks import growth

LINEAR = [
    growth.files,
    growth.file_length,
    growth.edits_in_a_file,
    growth.uses_of_a_layer,
    growth.notebook_cells,
]


def calls_to_migrate(files):
    with cProfile.Profile() as profile:
        assert migrate(files).plan.steps
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("shape", LINEAR, ids=lambda shape: shape.__name__)
def test_work_grows_no_faster_than_the_code(shape):
    migrate(shape(1))
    assert calls_to_migrate(shape(100)) < 12 * calls_to_migrate(shape(10))
