import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select

from torchmigrate.batch.entries import parse_entries
from torchmigrate.batch.outcome import Outcome
from torchmigrate.batch.page import DIFF_LINES
from torchmigrate.batch.report import write_reports
from torchmigrate.batch.store import Record, Store, save

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs Chromium and its driver")

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
)
MARKUP = "</pre></script><img src=x>\"'&amp;{{ 7 * 7 }}"
COMMIT = {"codemod": "masks", "title": f"Fix `{MARKUP}`", "files": ["a.py"]}
FINDING = dict.fromkeys(("path", "message", "remedy", "source_line"), MARKUP) | {
    "line": 3,
    "cell": None,
    "codemod": "devices",
    "effect": "crash",
}
DIFF = f"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old \udce9\n+{MARKUP}\n"
OUTCOMES = [
    Outcome("modern"),
    Outcome("large", commits=[COMMIT], fixed={"masks": 10}, diff=DIFF + "+x\n" * DIFF_LINES),
    Outcome(MARKUP, commits=[COMMIT], fixed={"masks": 9}, findings=[FINDING], diff=DIFF),
    Outcome("gone", error=f"not found {MARKUP}"),
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    options.add_argument(f"--user-data-dir={tmp_path_factory.mktemp('profile')}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    store, entries = Store(tmp_path), parse_entries(outcome.source for outcome in OUTCOMES)
    for entry, outcome in zip(entries, OUTCOMES, strict=True):
        save(store.result(entry), Record(outcome))
    write_reports(store, entries, dry_run=False)
    browser.get(store.html_report.as_uri())
    yield lambda selector: browser.find_elements("css selector", selector)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def texts(elements):
    return [element.text for element in elements if element.is_displayed()]


def test_totals_chart_and_first_order(page):
    assert texts(page(".totals dd")) == ["4", "2", "1", "1", "2"]
    assert texts(page(".chart .counts")) == ["19 fixed", "1 left"]
    widths = [bar.size["width"] for bar in page(".bar i")]
    assert widths[0] / widths[1] == pytest.approx(19, rel=0.1)
    assert texts(page("tbody button")) == ["gone", MARKUP, "large", "modern"]


def test_numbers_sort_as_numbers(page):
    page("thead button")[4].click()
    assert texts(page("tbody button")) == ["large", MARKUP, "gone", "modern"]
    page("thead button")[4].click()
    assert texts(page("tbody button")) == ["gone", "modern", MARKUP, "large"]


def test_filters_combine(page):
    page("#search")[0].send_keys("NOT FOUND")
    assert texts(page("tbody button")) == ["gone"]
    page("#search")[0].clear()
    Select(page("#status")[0]).select_by_value("person")
    assert texts(page("tbody button")) == ["gone", MARKUP]
    page(".chart button")[0].click()
    assert texts(page("tbody button")) == [MARKUP]
    assert texts(page("#shown")) == ["1 of 4 shown, with masks"]


def test_code_and_names_stay_text(page):
    assert texts(page(".diff")) == []
    page("tbody button")[1].click()
    assert texts(page(".diff div")) == ["a.py", "@@ -1 +1 @@", "-old ?", f"+{MARKUP}"]
    assert texts(page(".diff .added")) == [f"+{MARKUP}"]
    assert page(".detail")[1].text.count(MARKUP) == 6
    assert page("img") == []


def test_a_long_diff_points_to_its_patch(page):
    page("tbody button")[2].click()
    assert "5 more lines not shown. The whole patch is patches/" in page(".diff + p")[1].text
