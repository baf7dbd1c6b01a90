"""CSV, TSV and Excel tables, as people save them."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from utterlab.errors import UtterlabError
from utterlab.files import LARGEST_TABLE_MB, read_text, unescape_cell

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
MOST_ROWS = 5_000_000
_HEADING_SEARCH_ROWS = 30
_MISSING = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "unknown", "?", "-", "–", "—", ".", "#n/a"})
_SUMMARY = re.compile(r"(?i)(?:(?:grand )?totals?|sum|mean|average|median|gesamt|summe|mittelwert|totaal):?")
_WHOLE_WITH_DECIMALS = re.compile(r"(\d+)[.,]0+")
_LABEL_COLUMNS = ("speaker", "speaker_id", "visit", "channel")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[., '’])\d{3}(?:\1\d{3})*(?P<fraction>(?!\1)[.,]\d+)?")

Grid = list[list[str]]


class Row(NamedTuple):
    where: str  # such as "speakers.csv, row 4"
    cells: dict[str, str]


def read_table(path: Path, column_name: Callable[[str], str | None]) -> list[Row]:
    return list(table_rows(path, column_name))


def table_rows(path: Path, column_name: Callable[[str], str | None], most_rows: int = MOST_ROWS) -> Iterator[Row]:
    """Rows keyed by `column_name(heading)`, or by the heading itself where that gives None."""
    if path.stat().st_size > LARGEST_TABLE_MB << 20:
        raise UtterlabError(f"{path.name} is larger than {LARGEST_TABLE_MB} MB; split it")

    def refuse_if_too_long(lines: int) -> None:
        if lines > most_rows + 1:
            raise UtterlabError(f"{path.name} has over {most_rows:,} rows; give a part of it")

    def best_heading(rows: Iterable[list[str]]) -> tuple[int, int]:
        """How many known columns the likeliest row of headings has, and minus its index."""
        top = enumerate(islice(rows, _HEADING_SEARCH_ROWS))
        return max(((len(set(map(column_name, row)) - {None}), -index) for index, row in top), default=(0, 0))

    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            sheet = max(read_sheets(path), key=lambda rows: best_heading(rows)[0])
            refuse_if_too_long(len(sheet))
            grid = iter(sheet)
        else:
            text = read_text(path, largest_mb=LARGEST_TABLE_MB)
            refuse_if_too_long(text.count("\n"))
            delimiter = max(",;\t|", key=lambda delimiter: best_heading(_split(text[:200_000], delimiter))[0])
            grid = _split(text, delimiter)
        top = list(islice(grid, _HEADING_SEARCH_ROWS))
        if not any(map(any, top)):
            raise UtterlabError(f"{path.name} is empty")
        above = -best_heading(top)[1]
        yield from _rows(path.name, enumerate(chain(top[above:], grid), above + 1), column_name)
    except (CalamineError, csv.Error) as error:
        raise UtterlabError(f"{path.name} cannot be read as a table: {error}") from error


def read_sheets(path: Path) -> list[Grid]:
    workbook = CalamineWorkbook.from_path(path)
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
    return [[[_as_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets]


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return str(value.date() if isinstance(value, datetime.datetime) else value)


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    # Common Voice leaves quotes unbalanced in its tab-separated sentences.
    bare = delimiter == "\t" and any(line.count('"') % 2 for line in text.split("\n"))
    quoting: Literal[0, 3] = csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL
    return csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True)


def _rows(name: str, grid: Iterator[tuple[int, list[str]]], column_name: Callable[[str], str | None]) -> Iterator[Row]:
    headings = [unescape_cell(cell.strip()) for cell in next(grid)[1]]
    columns = [column_name(heading) or heading for heading in headings]
    for index, column in enumerate(columns):
        if column and (first := columns.index(column)) != index:
            # `speaker` beside `subject`: the heading that is our own name wins.
            exact = [i for i in (first, index) if headings[i].lower() == column]
            if len(exact) != 1:
                raise UtterlabError(
                    f"{name} has two columns for {column}: '{headings[first]}' and '{headings[index]}'; rename one"
                )
            columns[first + index - exact[0]] = ""
    labels = [index for index, column in enumerate(columns) if column in _LABEL_COLUMNS]
    for number, raw in grid:
        cells = list(map(str.strip, raw))
        if "'" in "".join(cells):
            cells = list(map(unescape_cell, cells))
        if any(cells[len(columns) :]):
            raise UtterlabError(
                f"{name}, row {number} has more cells than there are headings; put quotes around text with commas"
            )
        is_comment = bool(cells) and cells[0].startswith(("#", "```")) and not any(cells[1:])
        if any(cells) and cells != headings and not is_comment:
            cells += [""] * (len(columns) - len(cells))
            for index in labels:
                cells[index] = as_label(cells[index])
            if not _is_summary(columns, cells):
                yield Row(f"{name}, row {number}", {c: v for c, v in zip(columns, cells, strict=False) if c})


def _is_summary(columns: list[str], cells: list[str]) -> bool:
    """A row such as `Mean` under the speakers. In a manifest, that may be a word that someone said."""
    if not _SUMMARY.fullmatch(cells[0]):
        return False
    return not any(cell for column, cell in zip(columns[1:], cells[1:], strict=False) if column in ("file", "clip"))


def as_label(cell: str) -> str:
    """With accents in one form, and `1` for the `1.0` of a program that took ids or visits for numbers."""
    whole = cell.endswith("0") and _WHOLE_WITH_DECIMALS.fullmatch(cell)
    return whole[1] if whole else unicodedata.normalize("NFC", cell)


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def parse_number(cell: str, thousands: str = "") -> float | None:
    """A number with a decimal point or comma; None for anything else.

    `1 200` and `1,200.5` can be read one way only. `1,200` is 1.2 unless its mark is among `thousands`.
    """
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").removesuffix("%").strip()
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped["fraction"] or grouped["mark"] in f"{thousands} '’"):
        text = text.replace(grouped["mark"], "")
    is_number = re.fullmatch(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?", text)
    return float(text.replace(",", ".")) if is_number else None
