"""A table's columns of numbers as arrays, quickly where their cells are plain."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from utterlab.corpus.numbers import column_values, thousands_in


class NotANumberError(ValueError):
    def __init__(self, index: int) -> None:
        self.index = index


def decimal_mark(fractions: Iterable[str]) -> str:
    """From cells that are known to lie below a thousand."""
    text = "".join(fractions)
    return max(".,", key=text.count)


def to_numbers(cells: Sequence[str], thousands: str | None = None, *, percent: float = 1.0) -> np.ndarray:
    """`thousands` are the marks that may group digits; by default the cells show which. `percent` is 1%'s worth."""
    if thousands is None:
        thousands = thousands_in(set(cells)).mark
    values = None
    text = "".join(cells)
    if not any(mark in text for mark in (*thousands, "_")):
        with suppress(ValueError):
            values = np.array([cell.replace(",", ".") or "nan" for cell in cells], float)
    if values is None:
        known = column_values(cells, thousands)
        if wrong := [cell for cell, value in known.items() if value is None]:
            raise NotANumberError(cells.index(wrong[0]))
        values = np.array([known[cell] for cell in cells], float)
        values *= [percent if cell.endswith("%") else 1 for cell in cells]
    return np.where(np.isfinite(values), values, np.nan)
