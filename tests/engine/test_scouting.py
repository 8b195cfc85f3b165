import pytest
from support.migrating import migrate

from torchmigrate.engine import scouting, stretches
from torchmigrate.errors import Refusal

FILES = {
    **{f"clean{number}.py": "import numpy as np\nx = np.ones(1)\n" for number in range(4)},
    **{f"part{number}/old.py": "import numpy as np\nx = np.float(1)\n" for number in range(4)},
    "python2.py": "print 'x'\n",
    "unparsable.py": "def (\n",
}


@pytest.fixture(params=[1000, 40], ids=["one scout", "many scouts"])
def scouted(request, monkeypatch):
    def migrate_with_scouts(files):
        monkeypatch.setattr(stretches, "LEAST_PER_SCOUT", 10)
        monkeypatch.setattr(stretches, "MOST_PER_SCOUT", request.param)
        monkeypatch.setattr(scouting, "usable_cores", lambda: 2)
        return migrate(files).plan

    return migrate_with_scouts


def test_scouts_give_the_same_plan(scouted):
    alone, together = migrate(FILES).plan, scouted(FILES)
    assert len(alone.results) == 5
    for part in ("steps", "findings", "skipped"):
        assert getattr(together, part) == getattr(alone, part)


def test_a_refusal_in_a_scout_reaches_the_user(scouted):
    with pytest.raises(Refusal, match=r"z\.py:1: there is no codemod 'nothing'"):
        scouted(FILES | {"z.py": "x = 1  # torchmigrate: ignore[nothing]\n"})


def test_more_cores_do_not_hold_more_code_at_once(monkeypatch):
    running, most = set(), []

    class Counted(scouting._Scout):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            running.add(self)
            most.append(len(running))

        def result(self):
            running.remove(self)
            return super().result()

    files = {f"part{number}/old.py": "import numpy as np\nx = np.float(1)\n" for number in range(8)}
    monkeypatch.setattr(stretches, "LEAST_PER_SCOUT", 10)
    monkeypatch.setattr(stretches, "MOST_PER_SCOUT", 60)
    monkeypatch.setattr(scouting, "usable_cores", lambda: 64)
    monkeypatch.setattr(scouting, "_Scout", Counted)
    assert len(migrate(files).plan.results) == 8
    assert (len(most), max(most)) == (8, 3)
