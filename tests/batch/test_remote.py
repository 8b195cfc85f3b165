"""Against a git server on this machine that wants a password."""

import base64
import multiprocessing
import os
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.repositories import git

PASSWORD = "s3cr3t-t0ken"


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        expected = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != expected:
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": self.server.root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.check_output(
            ["git", "http-backend"], input=body, env=os.environ | request
        )
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET


@pytest.fixture
def host(lab):
    with HTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.root = str(lab.root)
        # Beside a thread, `batch` would fork with the backend's pipes open, and stall it.
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
        process.start()
        yield f"127.0.0.1:{server.server_port}"
        process.kill()
        process.join()


def use_credential_store(lab, monkeypatch):
    (lab.root / "config").write_text(f"[credential]\nhelper = store --file {lab.root}/saved\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(lab.root / "config"))


def test_credentials_work_and_are_kept_nowhere(lab, host, capfd, monkeypatch):
    remote = lab.fork("net")
    lab.fork("other")
    use_credential_store(lab, monkeypatch)
    lab.batch(
        f"http://me:{PASSWORD}@{host}/net",
        f"http://you:{PASSWORD}@{host}/other",
        f"http://{PASSWORD}@{host}/token-as-user",
        "--push",
    )
    assert lab.statuses == ["migrated", "failed", "failed"]
    assert lab.report[0]["source"] == f"http://{host}/net"
    assert "dtype=float" in git(remote, "show", "torchmigrate:model.py")
    assert PASSWORD not in "".join(capfd.readouterr())
    for path in lab.root.rglob("*"):
        assert PASSWORD not in path.name
        assert path.is_dir() or PASSWORD.encode() not in path.read_bytes()


def test_a_lone_user_name_gets_its_password_from_the_users_helper(lab, host, monkeypatch):
    lab.fork("net")
    (lab.root / "saved").write_text(f"http://me:{PASSWORD}@{host}\n")
    use_credential_store(lab, monkeypatch)
    assert (lab.batch(f"http://me@{host}/net"), lab.statuses) == (0, ["migrated"])


@pytest.mark.parametrize("variable", ["GIT_ASKPASS", "SSH_ASKPASS"])
def test_nobody_is_asked_for_a_password(lab, host, monkeypatch, variable):
    prompt = lab.root / "prompt"
    prompt.write_text(f"#!/bin/sh\ntouch '{lab.root}/asked'\n")
    prompt.chmod(0o755)
    monkeypatch.setenv(variable, str(prompt))
    assert lab.batch(f"http://{host}/net") == 1
    assert "prompts disabled" in lab.report[0]["error"]
    assert not (lab.root / "asked").exists()
