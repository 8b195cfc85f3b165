"""Real git repositories for tests."""

import os
import subprocess


def git(folder, *arguments, stdin=None, check=True):
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.org")
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, input=stdin, capture_output=True
    )
    assert not (check and done.returncode), done.stderr
    return os.fsdecode(done.stdout).rstrip("\n")


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def commit_files(folder, files, message="Add files"):
    write_files(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def make_repository(folder, files, *init_options):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "--template=", "-b", "main", *init_options)
    commit_files(folder, files)
    return folder


def files_in(folder):
    """The content of each file outside `.git`."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        str(name): path.read_bytes() for name, path in found.items() if ".git" not in name.parts
    }


def state_of(repository):
    """Everything that a refusal must leave as it was."""
    return (
        files_in(repository),
        git(repository, "for-each-ref"),
        git(repository, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", check=False),
        git(repository, "ls-files", "--stage", "-v"),
    )
