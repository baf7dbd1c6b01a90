"""Columns of numbers, as spreadsheets of any locale save them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from utterlab.corpus.table import is_missing, parse_number

_SPREADSHEET_ERROR = re.compile(r"#[^\d\s].*[!?]|#N[^\d\s]*|-?inf|none", re.IGNORECASE)  # #DIV/0!, #NV


class NotANumberError(ValueError):
    def __init__(self, index: int) -> None:
        self.index = index


def decimal_mark(fractions: Iterable[str]) -> str:
    """From cells that are known to lie below a thousand."""
    text = "".join(fractions)
    return max(".,", key=text.count)


def to_numbers(cells: Sequence[str], thousands: str, *, percent: float = 1.0) -> np.ndarray:
    """`thousands` are the marks that may group digits. `percent` is what 1% is worth."""
    values = None
    text = "".join(cells)
    if not any(mark in text for mark in (*thousands, "_")):
        with suppress(ValueError):
            values = np.array([cell.replace(",", ".") or "nan" for cell in cells], float)
    if values is None:
        known = {cell: _number(cell, thousands, percent) for cell in dict.fromkeys(cells)}
        if wrong := [cell for cell, value in known.items() if value is None]:
            raise NotANumberError(cells.index(wrong[0]))
        values = np.array([known[cell] for cell in cells], float)
    return np.where(np.isfinite(values), values, np.nan)


def _number(cell: str, thousands: str, percent: float) -> float | None:
    if is_missing(cell) or _SPREADSHEET_ERROR.fullmatch(cell):
        return np.nan
    value = parse_number(cell, thousands)
    return value * percent if value is not None and cell.endswith("%") else value
