"""Shifts: an emotion, an accent or any other difference between two ways of speaking, and their files."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from utterlab.errors import UsageError, UtterlabError
from utterlab.phones.rules import parse_rule
from utterlab.stored import Format
from utterlab.toml_files import read_toml
from utterlab.voice.habits import Habits
from utterlab.voice.update import Update

FORMAT = Format("shift", 1, "voice shift")
BUILT_IN_FOLDER = Path(__file__).parent / "shifts"
LARGEST_MOVEMENT = 1.0  # past this, speech breaks down: see benchmarks/shifts.py

_LARGEST_ALPHA = 10
_RANGES = {"tempo": (0.5, 2), "evenness": (0, 1), "pitch_range": (0.2, 2)}


@dataclass(frozen=True)
class Shift:
    habits: Habits
    updates: Mapping[str, Update] = field(default_factory=dict)  # by base voice; with none, it fits any English one
    about: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        arrays = {key: array for name, update in self.updates.items() for key, array in update.arrays(name).items()}
        FORMAT.save(path, {"habits": vars(self.habits), "voices": list(self.updates), "about": self.about}, arrays)


def built_in_names(group: str) -> list[str]:
    return sorted(path.stem for path in (BUILT_IN_FOLDER / group).glob("*.*"))


def load_shift(given: str, group: str, voice: str) -> tuple[Habits, Update | None]:
    """From `NAME[:ALPHA]` or `FILE[:ALPHA]`, at that strength. `group` is emotion, accent or shift."""
    name, alpha = _with_alpha(given)
    path = Path(name)
    if name.lower() in built_in_names(group):
        path = next((BUILT_IN_FOLDER / group).glob(f"{name.lower()}.*"))
    if not path.is_file():
        known = "".join(f"{known}, " for known in built_in_names(group))
        raise UsageError(f"unknown {group} '{name}': use {known and known + 'or '}a file from `utterlab voice shift`")
    shift = _read_rules(path) if path.suffix.lower() == ".toml" else _read(path)
    if shift.updates and voice not in shift.updates:
        raise UtterlabError(
            f"the {group} {name} was made for the base voice {' and '.join(shift.updates)}, not {voice}; "
            "make one for this voice with `utterlab voice shift --voice`"
        )
    return shift.habits * alpha, shift.updates[voice] * alpha if shift.updates else None


def _with_alpha(given: str) -> tuple[str, float]:
    name, _, number = given.rpartition(":")
    if Path(given).is_file() or len(name) < 2:  # a drive's letter
        return given, 1.0
    try:
        alpha = float(number)
    except ValueError:
        raise UsageError(f"in '{given}', the strength after the colon must be a number, such as 0.5") from None
    if not abs(alpha) <= _LARGEST_ALPHA:
        raise UsageError(f"the strength in '{given}' would turn speech to noise; 1 is the usual strength")
    return name, alpha


def _read(path: Path) -> Shift:
    with FORMAT.reading(path) as (header, arrays):
        updates = {name: Update.from_arrays(arrays, name) for name in header["voices"]}
        return Shift(Habits(**header["habits"]), updates, header["about"])


def _read_rules(path: Path) -> Shift:
    try:
        data = read_toml(path)
        if not data:
            raise ValueError("it is empty")
        if unknown := set(data) - {"description", "sounds", *_RANGES}:
            raise ValueError(
                f"unknown field '{min(unknown)}'; the fields are description, {', '.join(_RANGES)}, sounds"
            )
        if not isinstance(sounds := data.get("sounds", {}), dict):
            raise ValueError("'sounds' must be a table, written as [sounds]")
        for rule, chance in sounds.items():
            parse_rule(rule)
            _check_number(rule, chance, 0, 1)
        for name in set(data) & set(_RANGES):
            _check_number(name, data[name], *_RANGES[name])
    except ValueError as error:
        raise UtterlabError(f"cannot use the accent file {path}: {error}") from error
    tempo, pitch_range = (math.log(data.get(name, 1)) for name in ("tempo", "pitch_range"))
    return Shift(Habits(tempo, data.get("evenness", 0), log_pitch_range=pitch_range, sound_changes=sounds))


def _check_number(name: str, value: object, lowest: float, highest: float) -> None:
    if not isinstance(value, int | float) or not lowest <= value <= highest:
        raise ValueError(f"'{name}' must be a number from {lowest} to {highest}, without quotes")
