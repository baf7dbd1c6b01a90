"""Pairing recordings with the files that transcribe them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from utterlab.corpus.audio import AUDIO_SUFFIXES
from utterlab.corpus.folder_names import is_persons_code
from utterlab.corpus.settings import plain
from utterlab.files import read_text

TIMED_SUFFIXES = (".textgrid", ".cha")
TEXT_SUFFIXES = (".txt", ".lab")
_NOT_PASSAGES = (
    "readme",
    "license",
    "licence",
    "notes",
    "info",
    "speakers",
    "requirements",
    "constraints",
    "alignment",
    "consent",
    "metadata",
    "changelog",
    "checksums",
    "md5",
)


class TranscriptFiles:
    """Pairs recordings with the files that transcribe them."""

    def __init__(self, files: Sequence[Path], *, passages: bool = True) -> None:
        recordings = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
        folders_of_stem = defaultdict(set)
        for path in recordings:
            folders_of_stem[_key(path.stem)].add(path.parent)
        audio_folders = {path.parent for path in recordings}
        self._beside: dict[tuple[Path, str], dict[str, Path]] = defaultdict(dict)
        self._unpaired: dict[Path, list[Path]] = defaultdict(list)
        self._paired_folders: set[Path] = set()
        self.orphans: list[Path] = []  # transcripts whose recording is missing
        self.passages_read: dict[Path, str] = {}
        for path in files:
            if (suffix := path.suffix.lower()) not in (*TIMED_SUFFIXES, *TEXT_SUFFIXES):
                continue
            stem = next((s for s in _stems(path) if s in folders_of_stem), "")
            is_about_corpus = plain(path.stem).startswith(_NOT_PASSAGES)
            folders = folders_of_stem.get(stem, set())
            if path.parent in folders:
                self._beside[path.parent, stem][suffix] = path
                self._paired_folders.add(path.parent)
            elif path.parent not in audio_folders and (folder := _twin_folder(path.parent, folders)):
                self._beside[folder, stem].setdefault(suffix, path)
            elif suffix in TIMED_SUFFIXES or (not passages and not is_about_corpus):
                self.orphans.append(path)
            elif not is_about_corpus:
                self._unpaired[path.parent].append(path)

    def of(self, audio: Path) -> dict[str, Path]:
        return self._beside.get((audio.parent, _key(audio.stem)), {})

    def text_beside(self, audio: Path) -> str | None:
        beside = self.of(audio)
        return next((read_text(beside[suffix]) for suffix in TEXT_SUFFIXES if suffix in beside), None)

    def passage(self, audio: Path, task: str = "") -> Path | None:
        """A text that every recording in or below its folder shares: one named after the task, or the only one."""
        for folder in audio.parents:
            texts = self._unpaired.get(folder, [])
            named = [path for path in texts if plain(path.stem) == plain(task)]
            if named or (len(texts) == 1 and not self._paired_folders & {folder, audio.parent}):
                return (named or texts)[0]
        return None

    def read_passage(self, audio: Path, task: str) -> str | None:
        if not (path := self.passage(audio, task)):
            return None
        if path not in self.passages_read:
            self.passages_read[path] = read_text(path)
        return self.passages_read[path]

    def unused_texts(self) -> list[Path]:
        """Those with no recording of their name that were not read as a passage either."""
        return [path for texts in self._unpaired.values() for path in texts if path not in self.passages_read]


def _key(stem: str) -> str:
    """A Mac and Windows store the accents in a name differently."""
    return unicodedata.normalize("NFC", stem).casefold()


def _twin_folder(folder: Path, audio_folders: set[Path]) -> Path | None:
    """Of the folders with a recording of a transcript's name, its own: `P01/audio` for `P01/transcripts`."""
    if len(audio_folders) > 1:
        audio_folders = {other for other in audio_folders if _differ_in_one_name(folder, other)}
    fitting = [other for other in audio_folders if _people(folder) <= _people(other)]
    return fitting[0] if len(fitting) == 1 else None


def _differ_in_one_name(first: Path, second: Path) -> bool:
    return len(first.parts) == len(second.parts) and sum(map(str.__ne__, first.parts, second.parts)) == 1


def _people(folder: Path) -> set[str]:
    return set(filter(is_persons_code, folder.parts))


def _stems(path: Path) -> Iterator[str]:
    yield _key(path.stem)
    yield _key(Path(path.stem).stem) if Path(path.stem).suffix.lower() in AUDIO_SUFFIXES else ""
    if path.suffix.lower() == ".cha":
        from utterlab.corpus.chat import media_name

        yield _key(media_name(path))
