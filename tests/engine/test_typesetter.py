import multiprocessing

import pytest

from torchmigrate import typesetter
from torchmigrate.typesetter import typeset

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def process(monkeypatch):
    monkeypatch.setattr(typesetter, "has_spare_core", lambda: True)
    monkeypatch.setattr(typesetter, "_lines", {})
    typeset.cache_clear()
    others = set(multiprocessing.active_children())
    with typesetter.typesetter():
        typesetter.start_typesetter()
        typesetter.start_typesetter()
        (started,) = set(multiprocessing.active_children()) - others
        yield started
    started.join()


def test_the_other_process_does_the_work(process, monkeypatch):
    monkeypatch.delattr(typesetter, "_run")
    assert typeset("with_parameter", "(a)", "device", "None") == "(a, device=None)"


def test_the_work_is_done_here_if_that_process_dies(process):
    process.kill()
    process.join()
    assert typeset("with_parameter", "(a)", "device", "None") == "(a, device=None)"


def test_an_error_is_met_here_and_later_work_goes_on(process):
    with pytest.raises(Exception, match="Syntax Error"):
        typeset("with_parameter", "(a", "device", "None")
    assert typeset("with_parameter", "(b)", "device", "None") == "(b, device=None)"
