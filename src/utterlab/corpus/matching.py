"""Deciding whose each recording is, from the sheet or, without one, from its path."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from utterlab.corpus.settings import known_label, plain
from utterlab.corpus.synthetic import is_synthetic
from utterlab.corpus.table import Row
from utterlab.corpus.types import Entry
from utterlab.errors import UtterlabError

_WRAPPER_FOLDER = re.compile("audios?|wavs?|flac|mp3|clips|data|recordings|speakers|train|dev|test")
_VISIT = re.compile(r"(?:v|visit|ses|session)[ _-]?0*(\d+)", re.IGNORECASE)
_CODE_IN_NAME = re.compile(r"(sub-[A-Za-z0-9]+|[A-Z]{1,4}[_-]?\d+)(?=[ _-]|$)")
_RECORDER_PREFIXES = ("IMG", "REC", "AUD", "VID", "ZOOM", "DR", "WS")


def id_key(name: str) -> str:
    """What is left of an id after Excel and a change of file system."""
    return re.sub(r"^0+(?=\d+$)", "", unicodedata.normalize("NFC", name).casefold())


def _tokens(text: str) -> list[str]:
    return [id_key(token) for token in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))]


def _runs(text: str) -> set[tuple[str, ...]]:
    tokens = _tokens(text)
    return {tuple(tokens[i:j]) for i in range(len(tokens)) for j in range(i + 1, len(tokens) + 1)}


def _path(entry: Entry) -> PurePosixPath:
    return PurePosixPath(entry.file)


def speakers_from_paths(entries: Sequence[Entry], name: str, one_passage: bool) -> tuple[list[Entry], list[str]]:
    """Fill in missing speakers: the first folder that can be a person's, else a code in the name, else `name`."""
    placed = [entry if entry.speaker else _speaker_from_folders(entry) for entry in entries]
    loose = [entry for entry in placed if not entry.speaker]
    codes = {_persons_code(entry.audio.stem) for entry in loose}
    if len(codes) > 1 and "" not in codes:
        reading = "the speakers that their names begin with"
        named = [_with_visit(replace(e, speaker=_persons_code(e.audio.stem)), e.audio.stem.split("_")) for e in loose]
    elif len(loose) > 1 and (one_passage or any(entry.fields.get("group") for entry in loose)):
        reading = "a speaker each"
        named = [replace(entry, speaker=entry.audio.stem) for entry in loose]
    elif len(loose) < len(placed):
        # Beside people's folders, one called `test` or `data` is a person's too.
        reading = "one speaker a folder"
        named = [replace(e, speaker=_path(e).parent.name or name) for e in loose]
    else:
        reading = "one speaker"
        named = [replace(entry, speaker=name) for entry in loose]
    note = (
        f"{len(loose)} files in no speaker's folder were read as {reading}. If that is wrong, put them in a folder "
        "for each speaker, or list them in speakers.csv"
    )
    is_in_doubt = len(loose) > 1 and not all(e.audio.stem.startswith(name) or is_synthetic(e.audio) for e in loose)
    return [entry for entry in placed if entry.speaker] + named, [note] if is_in_doubt else []


def _persons_code(stem: str) -> str:
    """`PD012` and `P03_reading` name people; `S01` alone is as likely a sentence."""
    if not (code := _CODE_IN_NAME.match(stem)):
        return ""
    letters = code[0].rstrip("0123456789_-")
    names_a_group = known_label("group", letters) or known_label("aetiology", letters)
    return code[0] if names_a_group or (code[0] != stem and letters not in _RECORDER_PREFIXES) else ""


def _with_visit(entry: Entry, names: Sequence[str]) -> Entry:
    visit = next((name for name in names if _VISIT.fullmatch(name) and name[0] in "vV"), "")
    return replace(entry, fields={"visit": visit, **entry.fields}) if visit else entry


def _speaker_from_folders(entry: Entry) -> Entry:
    folders = _path(entry).parent.parts
    fields = dict(_with_visit(entry, folders).fields)
    for depth, folder in enumerate(folders, 1):
        # A last folder called `control` or `PD` may hold one person's files, so those need codes in their names.
        holds_people = depth < len(folders) or _CODE_IN_NAME.match(entry.audio.stem)
        if holds_people and (known_label("group", folder) or known_label("aetiology", folder)):
            fields.setdefault("group", folder)
        elif not (_WRAPPER_FOLDER.fullmatch(plain(folder)) or _VISIT.fullmatch(folder) or folder in ("/", "..")):
            return replace(entry, speaker=folder, fields=fields)
    return replace(entry, fields=fields)


class SheetIndex:
    """Finds the row that describes a recording."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._used: set[str] = set()
        self._by_file: dict[str, list[Row]] = defaultdict(list)
        self._by_speaker: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self._folder_of_row: dict[str, str] = {}
        seen: dict[tuple[str, ...], Row] = {}
        for row in rows:
            cells = row.cells
            identity = tuple(cells.get(c, "") for c in ("speaker", "dataset", "visit", "date", "task", "file"))
            if seen.setdefault(identity, row).cells != cells:
                raise UtterlabError(
                    f"{row.where} lists the speaker '{cells['speaker']}' again (see {seen[identity].where}). "
                    "Remove one, or tell them apart with a visit, task or file column"
                )
            if seen[identity] is not row:
                self._used.add(row.where)
            elif cells.get("file"):
                self._by_file[id_key(cells["file"].replace("\\", "/").removeprefix("./"))].append(row)
            else:
                self._by_speaker[tuple(_tokens(cells["speaker"]))].append(row)

    def apply(self, entry: Entry) -> Entry:
        """The entry with its row's fields, or with a problem if several rows fit; unchanged if none does."""
        speaker, rows = "", self._file_rows(entry)
        if not rows:
            speaker, rows = self._speaker_rows(entry)
        if not rows:
            return entry
        if len(fitting := _narrowed(rows, entry)) != 1:
            places = "; ".join(row.where for row in rows[:4])
            problem = f"its path does not tell which row it belongs to ({places}); add a file column"
            return replace(entry, speaker=speaker or rows[0].cells["speaker"], problem=problem)
        (row,) = fitting
        if speaker and self._folder_of_row.setdefault(row.where, speaker) != speaker:
            raise UtterlabError(f"{row.where} fits both '{self._folder_of_row[row.where]}' and '{speaker}'")
        self._used.add(row.where)
        return replace(
            entry,
            speaker=speaker or row.cells["speaker"],
            text=entry.text if entry.text is not None else row.cells.get("text") or None,
            fields={**entry.fields, **{column: cell for column, cell in row.cells.items() if cell}},
            where=row.where,
        )

    def unused(self) -> list[Row]:
        return [row for row in self._rows if row.where not in self._used]

    def _file_rows(self, entry: Entry) -> list[Row]:
        path = _path(entry)
        folders = set(map(id_key, path.parent.parts))
        for name in (str(entry.audio), str(path), str(path.with_suffix("")), path.name, path.stem):
            rows = self._by_file.get(id_key(name), [])
            if rows:
                return [row for row in rows if id_key(row.cells["speaker"]) in folders] or rows
        return []

    def _speaker_rows(self, entry: Entry) -> tuple[str, list[Row]]:
        """The speaker as the corpus spells it, where a folder or manifest does, and their rows."""
        for name in [entry.speaker] if entry.speaker else _path(entry).parent.parts:
            rows = self._by_speaker.get(tuple(_tokens(name)), [])
            if rows := [row for row in rows if row.cells["speaker"] == name] or rows:
                return name, rows
        if entry.speaker or _speaker_from_folders(entry).speaker:
            # In a person's folder, a number in a file's name is not somebody's id.
            runs = {run for run in _runs(entry.audio.stem) if not entry.speaker and not "".join(run).isdigit()}
        else:
            runs = _runs(entry.audio.stem)
        first = tuple(_tokens(entry.audio.stem)[:1])
        fitting = [run for run in runs if run in self._by_speaker]
        leading = sorted((run for run in fitting if run[:1] == first), key=len)[-1:]
        return "", [row for run in leading or fitting for row in self._by_speaker[run]]


def _narrowed(rows: list[Row], entry: Entry) -> list[Row]:
    """Of a speaker's rows, those whose dataset, visit and task the recording's path or manifest names."""
    path = str(_path(entry).with_suffix(""))
    runs = _runs(path)
    numbers = {match[1] for match in map(_VISIT.fullmatch, map("".join, runs)) if match}

    def names(column: str, cell: str) -> bool:
        if column in entry.fields:
            return plain(entry.fields[column]) == plain(cell)
        number = _VISIT.fullmatch(cell) or re.fullmatch(r"0*(\d+)", cell)
        if column == "visit" and number and numbers:
            return number[1] in numbers
        return tuple(_tokens(cell)) in runs or (plain(cell),) in runs

    for columns in (("dataset",), ("visit", "date"), ("task",)):
        if len({tuple(row.cells.get(column) for column in columns) for row in rows}) > 1:
            rows = [row for row in rows if any(names(c, row.cells[c]) for c in columns if row.cells.get(c))]
    return rows
