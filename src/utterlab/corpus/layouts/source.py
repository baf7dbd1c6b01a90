"""What a layout is given to look at."""

import gzip
import json
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from utterlab.corpus.audio import AUDIO_SUFFIXES
from utterlab.corpus.settings import Settings
from utterlab.corpus.table import is_missing, parse_number
from utterlab.errors import UtterlabError
from utterlab.files import LARGEST_TABLE_MB, decode_text, read_text
from utterlab.outputs import WORK_FOLDER, derived_files


@dataclass(frozen=True)
class Source:
    path: Path  # as the user gave it, made absolute: a folder or a file
    settings: Settings

    @cached_property
    def root(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @cached_property
    def files(self) -> list[Path]:
        """Everything below a folder, or beside a file, but for hidden files and utterlab's own results."""
        found, results, linked_from = [], set(), {self.root.parent: frozenset[Path]()}
        for name, folders, files in os.walk(self.root, followlinks=True):
            folder = Path(name)
            # A link to a folder above would never end. One to another speaker's folder is followed, and named later.
            if (real := folder.resolve()) in (above := linked_from[folder.parent]):
                folders.clear()
                continue
            linked_from[folder] = above | {real}
            if WORK_FOLDER in folders:
                results |= derived_files(folder, is_corpus=folder == self.root)
            folders[:] = sorted(f for f in folders if self.path.is_dir() and not f.startswith((".", "__MACOSX")))
            paths = (folder / file for file in sorted(files) if not file.startswith((".", "~$")))
            found += [path for path in paths if path not in results]
        return found

    @cached_property
    def recordings(self) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in AUDIO_SUFFIXES]

    def name(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def locate(self, written: str, *folders: str) -> Path:
        """A path from a manifest. Kaldi and lhotse write them relative to a recipe's folder, further up."""
        path = written.replace("\\", "/")
        # A Mac stores the accents in a name differently from the list that someone typed.
        spellings = dict.fromkeys([path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)])
        places = [self.root, *(self.root / folder for folder in folders), *self.root.parents[:3]]
        candidates = (place / spelling for place in places for spelling in spellings)
        return next((candidate for candidate in candidates if candidate.is_file()), self.root / path)


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, with its place for messages. A file that holds one JSON list is read too."""
    where = path.name
    try:
        text = (
            decode_text(gzip.decompress(path.read_bytes()), path.name)
            if path.suffix == ".gz"
            else read_text(path, largest_mb=LARGEST_TABLE_MB)
        )
        lines = json.loads(text) if text.lstrip().startswith("[") else text.split("\n")
        for number, line in enumerate(lines, 1):
            where = f"{path.name}, line {number}"
            if isinstance(line, str) and not line.strip():
                continue
            if not isinstance(item := json.loads(line) if isinstance(line, str) else line, dict):
                raise ValueError("it is not an object")
            yield where, item
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise UtterlabError(f"{where} is not a manifest's JSON: {error}") from error


def seconds(value: object) -> float | None:
    """From `12.5`, `12,5` or `0:00:12.5`; None if empty. Raises ValueError for anything else."""
    if value is None or is_missing(str(value)):
        return None
    total = 0.0
    for part in str(value).split(":"):
        if (number := parse_number(part)) is None or number < 0:
            raise ValueError(f"'{value}' is not a time in seconds")
        total = 60 * total + number
    return total
