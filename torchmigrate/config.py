"""Reads `[tool.torchmigrate]` and combines it with the command line."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from torchmigrate.errors import Refusal, did_you_mean
from torchmigrate.options import Options
from torchmigrate.release import NEWEST, Release, format_release, parse_release

_LISTS = ("select", "ignore", "exclude")
_RELEASES = ("from-torch", "to-torch")


class Settings(NamedTuple):
    """What one place, the command line or a file, says. Empty means that it is silent."""

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    from_torch: Release | None = None
    to_torch: Release | None = None

    @classmethod
    def parse(
        cls,
        select: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        from_torch: str | None = None,
        to_torch: str | None = None,
    ) -> "Settings":
        return cls(
            _split(select or ()),
            _split(ignore or ()),
            _split(exclude or ()),
            None if from_torch is None else parse_release(from_torch),
            None if to_torch is None else parse_release(to_torch),
        )


def options_for(root: Path, folder: Path, given: Settings) -> Options:
    """Lay the command line over the nearest configuration between `folder` and `root`."""
    stored = _nearest(root, folder)
    if given.select:
        stored = stored._replace(ignore=tuple(n for n in stored.ignore if n not in given.select))
    options = Options(
        select=given.select or stored.select,
        ignore=stored.ignore + given.ignore,
        exclude=stored.exclude + given.exclude,
        from_torch=given.from_torch or stored.from_torch,
        to_torch=given.to_torch or stored.to_torch or NEWEST,
    )
    if options.from_torch and options.from_torch[:2] > options.to_torch[:2]:
        raise Refusal(
            f"from-torch {format_release(options.from_torch)} is newer than to-torch "
            f"{format_release(options.to_torch)}; migration only goes forward"
        )
    return options


def _split(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(item for value in values for item in map(str.strip, value.split(",")) if item)


def _nearest(root: Path, folder: Path) -> Settings:
    for candidate in (folder, *folder.parents):
        file = candidate / "pyproject.toml"
        if candidate.is_relative_to(root) and file.is_file():
            try:
                if (table := _table(file)) is not None:
                    return _settings(table)
            except Refusal as error:
                raise Refusal(f"{file}: {error}") from error
    return Settings()


def _table(file: Path) -> object:
    content = file.read_bytes()
    # Another tool's broken file is not ours to refuse. UTF-16 has NULs between the letters.
    if b"torchmigrate" not in content.replace(b"\0", b""):
        return None
    import tomllib

    try:
        # Keeping a number's text lets `from-torch = 1.10` mean 1.10, and not 1.1.
        tools = tomllib.loads(content.decode("utf-8-sig"), parse_float=str).get("tool")
    except UnicodeError as error:
        raise Refusal("it is not UTF-8, as TOML must be; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"it is not valid TOML: {error}") from error
    return tools.get("torchmigrate") if isinstance(tools, dict) else None


def _settings(table: object) -> Settings:
    if not isinstance(table, dict):
        raise Refusal("tool.torchmigrate must be a table; start it with [tool.torchmigrate]")
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key in _LISTS:
            names = [value] if isinstance(value, str) else value
            if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
                raise Refusal(f"{key} in [tool.torchmigrate] must be a list of strings")
            values[key] = names
        elif key in _RELEASES:
            values[key.replace("-", "_")] = str(value)
        else:
            hint = did_you_mean(key, _LISTS + _RELEASES)
            raise Refusal(f"unknown key {key!r} in [tool.torchmigrate]{hint}")
    return Settings.parse(**values)
