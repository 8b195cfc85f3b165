import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from torchmigrate.batch.credentials import scrub, without_credentials
from torchmigrate.batch.entries import parse_entries, read_list
from torchmigrate.errors import Refusal


def test_a_list_as_windows_saves_it(tmp_path):
    file = tmp_path / "forks.txt"
    file.write_bytes("\ufeff# forks\r\n\r\n  https://h/a/b  # ours\r\nmy földer\r\nc#\t".encode())
    assert read_list(file) == ["https://h/a/b", "my földer", "c#"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_a_list_in_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "list").write_text("forks/a" if "16" in encoding else "é", encoding)
    with pytest.raises(Refusal, match="save it as UTF-8"):
        read_list(tmp_path / "list")


def test_forks_differ_and_spellings_do_not():
    spellings = ["https://h/a/net", "https://h/a/net.git/", "https://me:secret@h/a/net"]
    entries = parse_entries([*spellings, "https://h/b/net", "https://g/a/net", "net", "./net/"])
    assert [entry.source for entry in entries] == [
        "https://h/a/net",
        "https://h/b/net",
        "https://g/a/net",
        "net",
    ]
    assert entries[0].name.startswith("a-net-")


@pytest.mark.parametrize(
    "text", ["--upload-pack=x", "-u@h:x", "ssh://-oProxyCommand=x/y", "ext::sh -c x", "a/b@c:d"]
)
def test_only_plain_urls_reach_git(text):
    [entry] = parse_entries([text])
    assert not entry.is_url
    assert entry.location.startswith("/")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:SECRET@h/a", "https://h/a"),
        ("https://SECRET@h:8443/a", "https://h:8443/a"),
        ("https://SECRET:x-oauth-basic@h/a", "https://h/a"),
        ("HTTPS://me@lab.org:SECRET@h/a", "HTTPS://h/a"),
        ("https://me:12/SECRET@h/a", "https://h/a"),
        ("https://me:a SECRET@h/a", "https://h/a"),
        ("https://h/a?token=SECRET", "https://h/a"),
        ("ssh://me:SECRET@h/a", "ssh://h/a"),
        ("file://me:SECRET@/srv/a", "file:///srv/a"),
        ("me:SECRET@h/a", "h/a"),
        ("https:/me:SECRET@h/a", "h/a"),
        ("git clone https://me:SECRET@h/a", "git clone https://h/a"),
        ("ssh://git@h:22/a", "ssh://git@h:22/a"),
        ("git@h:a/b.git", "git@h:a/b.git"),
        ("https://h/a@b", "https://h/a@b"),
        ("file:///home/me@lab/a", "file:///home/me@lab/a"),
    ],
)
def test_credentials_are_removed(url, shown):
    [entry] = parse_entries([url])
    assert entry.source == shown
    assert "SECRET" not in repr(entry)
    assert "SECRET" not in scrub(f"fatal: '{url}' failed", url)


@settings(derandomize=True, max_examples=200)
@given(st.text(string.punctuation + "a1é ", max_size=8))
def test_any_password_is_removed(odd):
    url = f"https://me:{odd}SECRET{odd}@host/owner/net"
    assert without_credentials(url) == "https://host/owner/net"
    assert "SECRET" not in scrub(f"remote: bad password {odd}SECRET{odd}", url)


def test_a_name_that_no_file_can_have_is_refused():
    with pytest.raises(Refusal, match="cannot spell"):
        parse_entries(["\ud800"])
