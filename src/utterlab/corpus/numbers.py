"""Columns of numbers, as people type them and as spreadsheets of any locale save them."""

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from utterlab.corpus.table import is_missing, parse_number

_SPREADSHEET_ERROR = re.compile(r"#[^\d\s].*[!?]|#N[^\d\s]*|-?inf|none", re.IGNORECASE)  # #DIV/0!, #NV
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_ROMAN = {"I": 1.0, "II": 2.0, "III": 3.0, "IV": 4.0, "V": 5.0}
_UNITS = {
    "years": r"y|yo|y/o|yrs?|years?( old)?|j|jr|jaar|jahre?|ans?|a[nñ]os?|anni|岁",
    "months": r"mo|mos|mths?|months?|maanden|monate?|mois|meses|mesi",
    "weeks": r"wks?|weeks?",
    "days": r"d|days?",
    "seconds": r"s|secs?|seconds?",
    "other": r"mg(/d(ay)?)?|ml|l|kg|cm|db|hz|kpa|wpm|points?|pts|/ ?\d+",
}
_WITH_UNIT = re.compile(
    rf"(?P<number>.*\d)\s*(?:{'|'.join(f'(?P<{unit}>{spellings})' for unit, spellings in _UNITS.items())})\.?",
    re.IGNORECASE,
)
_YEARS_AND_MONTHS = re.compile(r"(\d+)(?:;|\s*y[a-z]*,?\s*)(\d\d?)(?:\.\d*|\s*m[a-z]*)?", re.IGNORECASE)


class Thousands(NamedTuple):
    """How a column's `1,200` or `1.200` is read."""

    mark: str  # that groups digits; empty if none does
    guessed_from: str = ""  # a cell that could be read either way, if nothing in the table shows which


def evident_decimal_mark(cells: Iterable[str]) -> str:
    """The mark of the numbers that can be read one way only, such as `7,25` or `1,200.5`, if they agree."""
    marks = set()
    for number in (_split_unit(cell)[0] for cell in cells):
        last = re.search(r"([.,])\d+%?$", number)
        if last and not _EITHER_WAY.fullmatch(number) and parse_number(number) is not None:
            marks.add(last[1])
    return marks.pop() if len(marks) == 1 else ""


def thousands_in(column: Collection[str], tables_decimal_mark: str = "") -> Thousands:
    """Judged by the column's other cells, and then by the rest of its table."""
    numbers = sorted({_split_unit(cell)[0] for cell in column})
    unclear = [match for match in map(_EITHER_WAY.fullmatch, numbers) if match]
    whole = [int(number) for number in numbers if number.isdecimal() and len(number) < 16]
    decimal_mark = evident_decimal_mark(numbers)
    # A column that shows 350 bare would show 1.2 without its zeros.
    if not decimal_mark and whole and (padded := [match for match in unclear if match[0].endswith("0")]):
        return Thousands(padded[0][1])
    if decimal_mark := decimal_mark or tables_decimal_mark:
        return Thousands("," if decimal_mark == "." else ".")
    is_small = bool(whole) and max(whole) < 100
    return Thousands("" if is_small else ",", next((m[0] for m in unclear if m[1] == "," or whole), ""))


def column_values(column: Iterable[str], thousands: str) -> dict[str, float | None]:
    """Each distinct cell's number: NaN if it is missing, None if it is no number. The cells may share one unit."""
    split = {cell: _split_unit(cell) for cell in column}
    has_one_unit = len({unit for _, unit in split.values() if unit}) <= 1
    return {cell: _value(number if has_one_unit else cell, thousands) for cell, (number, _) in split.items()}


def years(cell: str) -> float | None:
    """An age such as `67`, `67 years`, `30 months` or CHAT's `4;06`."""
    if both := _YEARS_AND_MONTHS.fullmatch(cell):
        return int(both[1]) + int(both[2]) / 12 if int(both[2]) < 12 else None
    number, unit = _split_unit(cell)
    value = parse_number(number)
    if value is None or unit not in ("", "years", "months"):
        return None
    return value / 12 if unit == "months" else value


def _split_unit(cell: str) -> tuple[str, str]:
    if not (match := _WITH_UNIT.fullmatch(cell)):
        return cell, ""
    return match["number"], match["other"].lower() if match["other"] else match.lastgroup or ""


def _value(cell: str, thousands: str) -> float | None:
    if is_missing(cell) or _SPREADSHEET_ERROR.fullmatch(cell):
        return math.nan
    return _ROMAN.get(cell) or parse_number(cell, thousands)
