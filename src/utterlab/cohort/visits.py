"""The order of each person's visits: by date, or as the user declared it, or as the labels tell."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cmp_to_key
from itertools import groupby, pairwise

import pandas as pd

from utterlab.cohort.visit_labels import compare, timing
from utterlab.corpus.dates import evident_order
from utterlab.corpus.table import is_missing
from utterlab.errors import UsageError, UtterlabError

_Visit = tuple[str, str]  # its date and its label; either may be empty
_SPREADSHEET_ZERO = re.compile(r"(?<=\d)[.,]0{1,2}$")


def visit_names(rows: pd.DataFrame) -> pd.Series:
    """One spelling for each visit, as of `Pre` and `pre` or of `1` and `01`. One with no label is named by its date."""
    labels = sorted(rows.visit.unique())
    keys = {label: _key(label) for label in labels if not is_missing(label)}
    if "voor" in keys.values():  # beside it, "na" is Dutch for "after"
        keys |= {label: "na" for label in labels if label.casefold() == "na"}
    spellings = {key: _SPREADSHEET_ZERO.sub("", label) for label, key in keys.items()}
    names = rows.visit.map({label: spellings[keys[label]] if label in keys else "" for label in labels})
    return names.mask(names == "", rows.date)


def occasions(rows: pd.DataFrame, declared: Sequence[str]) -> pd.Series:
    """A number for each row's visit, which rises with the person and then with time."""
    dates = rows.date.mask(rows.date == "")
    dates = dates.fillna(dates.groupby([rows.person, rows.visit]).transform("first")).fillna("")
    keys = list(zip(rows.person.tolist(), dates.tolist(), rows.visit.tolist(), strict=True))
    order = _Order(rows.visit.unique().tolist(), declared)
    numbers: dict[tuple[int, str, str], int] = {}
    for person, own in groupby(sorted(set(keys)), key=lambda key: key[0]):
        visits = sorted((key[1:] for key in own), key=cmp_to_key(order.compare))
        for earlier, later in pairwise(visits):
            if order.compare(earlier, later) >= 0:
                raise UtterlabError(_unknown_order(rows[rows.person == person], earlier[1], later[1]))
        for visit in visits:
            numbers[person, *visit] = len(numbers)
    return pd.Series([numbers[key] for key in keys], rows.index)


def by_stage(labels: Iterable[str]) -> list[str]:
    """For naming a comparison whose direction is stated: `pre` before `post`, and otherwise by the alphabet."""
    return sorted(labels, key=lambda label: (timing(label).span, timing(label).numbers, label))


def _key(label: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)", "", _SPREADSHEET_ZERO.sub("", " ".join(label.casefold().split())))


class _Order:
    def __init__(self, labels: Sequence[str], declared: Sequence[str]) -> None:
        places = {_key(label): place for place, label in enumerate(declared)}
        if len(places) < len(declared):
            raise UsageError("--visit-order names a visit twice")
        if unknown := [label for label in declared if _key(label) not in map(_key, labels)]:
            known = ", ".join(sorted(filter(None, labels))[:20]) or "none"
            raise UsageError(f"--visit-order: no row has the visit '{unknown[0]}'. There are: {known}")
        self._places = {label: places[_key(label)] for label in labels if _key(label) in places}
        date_order = evident_order(labels)
        self._timing = cache(lambda label: timing(label, date_order))

    def compare(self, first: _Visit, second: _Visit) -> int:
        """Negative if the first is earlier, positive if it is later, and 0 if that is not known."""
        (date, label), (other_date, other_label) = first, second
        if date and other_date and date != other_date:
            return -1 if date < other_date else 1
        if label in self._places and other_label in self._places:
            return self._places[label] - self._places[other_label]
        return compare(self._timing(label), self._timing(other_label))


def _unknown_order(own: pd.DataFrame, first: str, second: str) -> str:
    speaker = own.speaker.iloc[0]
    if not first or not second:
        place = own.place[own.visit == ""].iloc[0]
        return f"{place} has no visit or date, though '{speaker}' also has the visit '{first or second}'; fill one in"
    return (
        f"the order of the visits '{first}' and '{second}' of the speaker '{speaker}' is not known. Give each its own "
        "date in a date column, or list the visits, earliest first, as in --visit-order "
        f'"{",".join(own.visit.unique()[:12])}". If they are states to compare, such as on and off medication, '
        "head their column 'condition'"
    )
