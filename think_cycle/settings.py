"""The user's settings: from the environment, else from the user's config.toml."""

import json
import math
import os
import tomllib
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Literal, get_args

import platformdirs

from think_cycle.errors import Refusal

APP = "think-cycle"
NAMES = ("data_dir", "ttl_hours", "recall_model", "database_url", "owner", "packs", "witness", "reviewer")
PackName = Literal["git", "files", "databases", "containers", "infrastructure", "publishing", "default"]
_SWITCH = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}
_LONGEST_TTL_HOURS = 1_000_000


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    ttl: timedelta = timedelta(hours=168)
    recall_model: str | None = None
    database_url: str | None = field(default=None, repr=False)
    owner: str = "local"
    packs: tuple[str, ...] = ()
    witness: bool = False
    reviewer: str | None = field(default=None, repr=False)  # a host's name, or a command line

    @property
    def store_name(self) -> str:
        """For people. The URL may hold a password."""
        return "PostgreSQL" if self.database_url else str(self.data_dir)


def config_path() -> Path:
    return platformdirs.user_config_path(APP, appauthor=False) / "config.toml"


def decode_text(data: bytes) -> str:
    """A text file as editors and shells save it: UTF-8 with or without a BOM, or UTF-16 with one."""
    return data.decode(json.detect_encoding(data))


def load_settings() -> Settings:
    path = config_path()
    values = _read_config(path)
    sources = {name: f"{name} in {path}" for name in values}
    if "data_dir" in values:
        # Hooks and servers start in different folders and must still agree.
        values["data_dir"] = str(path.parent / os.path.expanduser(values["data_dir"]))
    for name in NAMES:
        if value := os.environ.get(variable := f"THINK_MCP_{name.upper()}", "").strip():
            values[name], sources[name] = value, variable
    return Settings(
        data_dir=Path(os.path.abspath(os.path.expanduser(values.get("data_dir", "~/.think-mcp")))),
        ttl=_hours(values["ttl_hours"], sources["ttl_hours"]) if "ttl_hours" in values else Settings.ttl,
        recall_model=values.get("recall_model"),
        database_url=values.get("database_url"),
        owner=values.get("owner", Settings.owner),
        packs=_packs(values["packs"], sources["packs"]) if "packs" in values else (),
        witness="witness" in values and _switch(values["witness"], sources["witness"]),
        reviewer=values.get("reviewer"),
    )


def _read_config(path: Path) -> dict[str, str]:
    try:
        table = tomllib.loads(decode_text(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read {path}: {error}") from None
    for name, value in table.items():
        if name not in NAMES:
            raise Refusal(f"{path}: unknown setting {name!r}; the settings are {', '.join(NAMES)}")
        if name == "packs" and isinstance(value, list):
            table[name] = ",".join(map(str, value))
        elif not isinstance(value, str) and name not in ("ttl_hours", "witness"):
            raise Refusal(f"{path}: {name} must be text in quotes")
    return {name: text for name, value in table.items() if (text := str(value).strip())}


def _packs(text: str, source: str) -> tuple[str, ...]:
    names = tuple(text.lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in get_args(PackName)]:
        raise Refusal(f"{source}: there is no pack {unknown[0]!r}; choose from {', '.join(get_args(PackName))}")
    return names


def _switch(text: str, source: str) -> bool:
    if text.lower() not in _SWITCH:
        raise Refusal(f"{source} must be true or false, not {text!r}")
    return _SWITCH[text.lower()]


def _hours(text: str, source: str) -> timedelta:
    try:
        hours = float(text)
    except ValueError:
        hours = math.nan
    if not hours > 0:
        raise Refusal(f"{source} must be a number of hours above 0, such as 168 or 0.5, not {text!r}")
    return timedelta(hours=min(hours, _LONGEST_TTL_HOURS))
