import os

import pytest


@pytest.fixture(autouse=True)
def without_own_git_settings(monkeypatch):
    """No configuration, identity or repository of the developer's reaches a test."""
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
