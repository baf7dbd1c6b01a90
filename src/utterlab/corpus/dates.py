"""Dates in a sheet, where 03-04-2026 may be March or April."""

import datetime
import re
from collections.abc import Iterable

from dateutil import parser

_NUMERIC = re.compile(r"(\d{1,2})[-/. ](\d{1,2})[-/. ](\d{2}|\d{4})\b")
# A spreadsheet's count of days, which it shows when a cell has lost its format: these are 1982 to 2064.
_SERIAL, _SERIAL_ORIGIN = re.compile(r"([345]\d{4})(?:[.,]\d+)?"), datetime.date(1899, 12, 30)


def evident_order(cells: Iterable[str]) -> str:
    """`day-first` or `month-first` if some date can be read one way only, and none the other way only."""
    pairs = [(int(match[1]), int(match[2])) for match in map(_NUMERIC.match, cells) if match]
    day_first, month_first = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    return "" if day_first == month_first else "day-first" if day_first else "month-first"


def iso_date(cell: str, order: str) -> str:
    """Raises ValueError, with the cause, for a date that is unclear."""
    if serial := _SERIAL.fullmatch(cell):
        return (_SERIAL_ORIGIN + datetime.timedelta(int(serial[1]))).isoformat()
    numeric = _NUMERIC.match(cell)
    if numeric and not order and int(numeric[1]) != int(numeric[2]):
        raise ValueError(
            f"the date '{cell}' could be day-first or month-first. Write dates as 2026-04-03, or put "
            'date_order = "day-first" or "month-first" in corpus.toml'
        )
    try:
        # The parser fills in what is missing, so two different fillings show whether anything was.
        day_first = bool(numeric) and order == "day-first"
        first, second = (
            parser.parse(cell, default=datetime.datetime(year, n, n), dayfirst=day_first).date()
            for year, n in ((2000, 1), (2004, 2))
        )
    except (ValueError, OverflowError):
        first = None
    if first is None or first != second:
        raise ValueError(f"'{cell}' is not a whole date; write dates as 2026-04-03")
    return first.isoformat()
