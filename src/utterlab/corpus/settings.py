"""How a lab spells its sheet: built-in spellings, and the user's own in `corpus.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from utterlab.errors import UtterlabError
from utterlab.toml_files import read_toml

SETTINGS_FILE = "corpus.toml"
SEVERITIES = ("control", "mild", "moderate", "severe")
TIME_COLUMNS = ("start", "end", "duration")  # of a stretch of a recording, in a manifest
_TYPES = {
    "columns": dict,
    "labels": dict,
    "severity_scale": str,
    "date_order": str,
    "participant": str,
    "passage": bool,
    "folders": list,
    "keep_columns": list,
    "decimal_mark": str,
}
_TYPE_NAMES = {dict: "a table", str: "text in quotes", bool: "true or false", list: 'a list, as in ["a", "b"]'}
_FOLDER_LEVELS = ("speaker", "visit", "task", "group", "dataset", "ignore")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


@cache
def _vocabulary() -> dict[str, dict[str, str]]:
    tables = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    return {
        kind: {plain(spelling): name for name, others in table.items() for spelling in (name, *others)}
        for kind, table in tables.items()
    }


@dataclass(frozen=True)
class Settings:
    columns: Mapping[str, str] = field(default_factory=dict)  # the sheet's heading to ours
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, the sheet's label to ours
    severity_scale: str = ""
    date_order: str = ""
    participant: str = ""
    passage: bool = True  # whether a text with no recording of its name may be what everyone read
    folders: Sequence[str] | None = None  # what each level of folders stands for
    keep_columns: Sequence[str] = ()  # to copy into results, besides the known scales
    decimal_mark: str = ""

    def column(self, heading: str) -> str | None:
        return self.columns.get(plain(heading)) or _vocabulary()["columns"].get(plain(heading))

    def translate(self, column: str, label: str) -> str:
        return self.labels.get(column, {}).get(plain(label), label)


def known_label(kind: str, label: str) -> str | None:
    """Our spelling of a group, aetiology, severity, sex or is_control label."""
    return _vocabulary()[kind].get(plain(label))


def load_settings(path: Path | None, beside: Path) -> Settings:
    """From `path`, or else from a `corpus.toml` in the folder `beside`, if there is one."""
    if path is None and not (beside / SETTINGS_FILE).is_file():
        return Settings()
    path = path or beside / SETTINGS_FILE
    try:
        return _validated(read_toml(path))
    except (OSError, ValueError) as error:
        raise UtterlabError(f"cannot use the settings in {path}: {error}") from error


def _validated(data: dict) -> Settings:
    for key, value in data.items():
        if key not in _TYPES:
            raise ValueError(f"unknown field '{key}'; the fields are {', '.join(_TYPES)}")
        if not isinstance(value, _TYPES[key]):
            raise ValueError(f"'{key}' must be {_TYPE_NAMES[_TYPES[key]]}")
    if data.get("severity_scale", "intelligibility") != "intelligibility":
        raise ValueError("'severity_scale' must be \"intelligibility\"; map other scales under [labels.severity]")
    if not re.fullmatch("day-first|month-first", data.get("date_order", "day-first")):
        raise ValueError('\'date_order\' must be "day-first" or "month-first"')
    if data.get("decimal_mark", ".") not in (".", ","):
        raise ValueError('\'decimal_mark\' must be "." or ","')
    if any(level not in _FOLDER_LEVELS for level in data.get("folders", ())):
        raise ValueError(f"each of 'folders' must be one of {', '.join(_FOLDER_LEVELS)}")
    if not all(isinstance(name, str) for name in data.get("keep_columns", ())):
        raise ValueError("'keep_columns' must list headings in quotes")
    columns, labels = data.get("columns", {}), data.get("labels", {})
    ours = sorted(set(_vocabulary()["columns"].values()))
    for name in [*columns.values(), *labels]:
        if name not in ours:
            raise ValueError(f"'{name}' is not a column; the columns are {', '.join(ours)}")
    for name, table in labels.items():
        if not isinstance(table, dict) or not all(isinstance(label, str) for label in table.values()):
            raise ValueError(f"[labels.{name}] must map each label to text in quotes")
    data["columns"] = {plain(heading): name for heading, name in columns.items()}
    data["labels"] = {name: {plain(old): new for old, new in table.items()} for name, table in labels.items()}
    return Settings(**data)
