"""The one policy for what a command writes.

A command replaces or deletes only what it wrote itself and nobody has edited. An edited result is kept, and anyone
else's file in the way stops the run before its work. Results are never read as recordings, work outlives an
interrupted run, and what came from a recording goes when the recording does.
"""

import logging
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from utterlab.errors import InterruptedRunError, UsageError, UtterlabError
from utterlab.files import digest, replacing, write_text
from utterlab.receipts import WORK_FOLDER, Receipts, checksum, upgrade_receipts, written_in

__all__ = ["WORK_FOLDER", "Content", "Outputs", "derived_files", "drop_work", "in_the_way", "resumable", "work_folder"]

Content = str | bytes | Callable[[], bytes]  # a function, so that large files are in memory one at a time

_log = logging.getLogger(__name__)
_SET_ASIDE = "edited"  # in place of a command, in the receipts
_MAKE_INPUTS = ("speak", "demo", "transcribe")
_MAKE_CORPORA = ("prepare", "augment", "voice prepare")
_DRAFT = re.compile(r"\.[0-9a-f]{32}(\.\w+)?")  # left by `replacing` in a process that was killed
_NAMED_FILES = 5


@dataclass(frozen=True)
class Outputs:
    """One command's files in one folder. Names are relative to it, with forward slashes."""

    folder: Path
    command: str

    @classmethod
    def claim(
        cls, folder: str | Path, command: str, names: Iterable[str] = (), inputs: Iterable[str | Path | None] = ()
    ) -> Self:
        """Before any work: refuse if one of these names is someone else's file, or an input is an earlier result."""
        outputs = cls(Path(folder), command)
        if outputs.folder.is_file():
            raise UsageError(f"--out must be a folder, but {folder} is a file")
        upgrade_receipts(outputs.folder)
        for name in outputs._names_inside(inputs):
            if outputs.wrote(name):
                raise _holds_input(outputs.folder)
        outputs.check(names)
        return outputs

    @classmethod
    def claim_alone(cls, folder: str | Path, command: str, inputs: Iterable[str | Path | None] = ()) -> Self:
        """For a corpus or a model, which other programs read as a whole: the folder must be its own."""
        outputs = cls.claim(folder, command)
        outputs.check_outside(inputs)
        if not outputs._receipts.root.is_dir() and any(outputs.folder.glob("[!.]*")):
            raise UsageError(f"{folder} holds files that are not from `{command}`; choose a new or empty --out")
        outputs._receipts.root.mkdir(parents=True, exist_ok=True)
        return outputs

    def check(self, names: Iterable[str]) -> None:
        """Refuse if one of these names is someone else's file."""
        for name in sorted(names):
            if (path := self.folder / name).is_dir() or (_has_content(path) and not self.wrote(name)):
                raise in_the_way(path, self.command)

    def check_outside(self, inputs: Iterable[str | Path | None]) -> None:
        """Refuse if one of these is in the folder."""
        if self._names_inside(inputs):
            raise _holds_input(self.folder)

    def wrote(self, name: str) -> bool:
        """Whether the command wrote a file of this name, which may have been edited since."""
        return self._receipts.has(name)

    def is_edited(self, name: str) -> bool:
        """Whether there is such a file, and it is not as the command wrote it."""
        path = self.folder / name
        return path.is_file() and not self._receipts.has(name, checksum(path))

    def adopt(self, name: str, *, is_unedited: bool) -> None:
        """Take on a file that has no receipt, but shows by its content that the command wrote it."""
        if (path := self.folder / name).is_file() and not self.wrote(name):
            self._receipts.add(name, checksum(path) if is_unedited else "")

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a temporary path that then becomes the result. An edited earlier one gets another name."""
        path = self.folder / name
        with replacing(path) as draft:
            yield draft
            content = checksum(draft)
            # The receipt comes first, so that the file is known whenever the process dies.
            if not self._receipts.has(name, content):
                self._receipts.add(name, content)
            if _has_content(path) and self.is_edited(name):
                self._set_aside(name)

    def write(self, name: str, content: Content) -> None:
        """Write a result that must be up to date. An edited earlier one gets another name."""
        with self.writing(name) as draft:
            draft.write_bytes(_as_bytes(content))

    def offer(self, name: str, content: Content) -> None:
        """Write a file that is there to be corrected, and is read back. Once edited, it stays as it is."""
        path, data = self.folder / name, _as_bytes(content)
        if not path.exists() or (path.read_bytes() != data and not self.is_edited(name)):
            self.write(name, data)

    def write_all(self, files: Mapping[str, Content], also_current: Iterable[str] = ()) -> None:
        """Write these, and withdraw the command's other results here."""
        self.check(files)
        for name, content in files.items():
            self.write(name, content)
        self.withdraw_all_but([*files, *also_current])

    def withdraw(self, name: str) -> bool:
        """Delete a result, with any folder that this empties. Returns False if it was edited, and so stays."""
        if self.is_edited(name):
            return False
        for path, top in ((self.folder / name, self.folder), (self._receipts.path(name), self._receipts.root)):
            path.unlink(missing_ok=True)
            _remove_empty_folders(path.parent, top)
        return True

    def vacate(self, name: str) -> None:
        """Delete a result, or give it another name if it was edited."""
        if not self.withdraw(name):
            self._set_aside(name)

    def withdraw_all_but(self, current: Iterable[str], only: Callable[[str], object] = lambda name: True) -> None:
        """Delete the earlier results that this run did not give, of those that `only` accepts. Edited ones stay."""
        names = set(current)
        by_case = {name.casefold(): name for name in names}
        earlier = list(filter(only, self._receipts.names()))
        for folder in {(self.folder / name).parent for name in earlier}:
            for draft in filter(lambda path: _DRAFT.fullmatch(path.name), folder.glob(".*")):
                draft.unlink(missing_ok=True)
        stale = [name for name in earlier if name not in names and not self._is_same(name, by_case)]
        if kept := [name for name in stale if not self.withdraw(name)]:
            more = f" and {len(kept) - _NAMED_FILES} more" if kept[_NAMED_FILES:] else ""
            listed = ", ".join(kept[:_NAMED_FILES]) + more
            _log.warning(
                "in %s, these are from an earlier run, and stay since they were edited: %s", self.folder, listed
            )

    @property
    def _receipts(self) -> Receipts:
        return Receipts(self.folder, self.command)

    def _is_same(self, name: str, by_case: Mapping[str, str]) -> bool:
        """On macOS and Windows, a speaker renamed from `anna` to `Anna` keeps the same files."""
        with suppress(KeyError, FileNotFoundError):
            return (self.folder / name).samefile(self.folder / by_case[name.casefold()])
        return False

    def _set_aside(self, name: str) -> None:
        path = self.folder / name
        aside = path.replace(path.with_stem(f"{path.stem}-edited-{checksum(path)[:6]}"))
        Receipts(self.folder, _SET_ASIDE).add(aside.relative_to(self.folder).as_posix())
        _log.warning("%s may hold your edits, so it is kept as %s", path, aside.name)

    def _names_inside(self, paths: Iterable[str | Path | None]) -> list[str]:
        folder = self.folder.resolve()
        real = [Path(path).resolve() for path in paths if path and Path(path).exists()]
        return [path.relative_to(folder).as_posix() for path in real if path.is_relative_to(folder)]


def in_the_way(path: Path, command: str) -> UsageError:
    """The refusal to replace someone else's file."""
    return UsageError(f"{path} is not from `{command}` and would be overwritten; move it, or choose another --out")


def derived_files(folder: Path, *, is_corpus: bool) -> set[Path]:
    """The results in a folder that reading a corpus must pass over. `is_corpus` if the user named this very folder."""
    wanted = (*_MAKE_INPUTS, *(_MAKE_CORPORA if is_corpus else ()))
    derived = {folder / name: command for command, name in written_in(folder) if command not in wanted}
    derived = {path: command for path, command in derived.items() if path.exists()}
    clips = Counter(command for path, command in derived.items() if command in _MAKE_CORPORA and path.suffix == ".wav")
    for command, count in clips.items():
        _log.warning("the %d clips from `%s` in %s are left out; to use them, name that folder", count, command, folder)
    return set(derived)


@contextmanager
def resumable(work: Path) -> Iterator[Path]:
    """A folder that outlives an interrupted run, which then resumes, but not a finished one."""
    is_resumed = work.exists()
    try:
        yield work
    except UtterlabError as error:
        # A refused run leaves no personal data behind, but a mistyped option must not cost an earlier run's work.
        if not (is_resumed or isinstance(error, InterruptedRunError)):
            shutil.rmtree(work, ignore_errors=True)
        raise
    shutil.rmtree(work, ignore_errors=True)


@contextmanager
def work_folder(out: Path) -> Iterator[Path]:
    """For a command whose result is one file, beside it. Write the result before the block ends."""
    with resumable(out.with_name(f".{out.name}{WORK_FOLDER}")) as work:
        yield work


def drop_work(work: Path, patterns: Iterable[str], recordings: Mapping[str, Path]) -> bool:
    """Delete the work that pools these recordings, if one of the last run's is gone or changed. Returns whether."""
    listing = work / "recordings.list"
    now = {digest(name, (facts := path.stat()).st_size, facts.st_mtime_ns) for name, path in recordings.items()}
    is_stale = not (listing.exists() and now.issuperset(listing.read_text("ascii").split()))
    if is_stale:
        for path in [path for pattern in patterns for path in work.glob(pattern)]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    write_text(listing, "\n".join(sorted(now)))
    return is_stale


def _holds_input(folder: Path) -> UsageError:
    return UsageError(f"{folder} holds an input of this run; choose another --out")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _as_bytes(content: Content) -> bytes:
    if callable(content):
        return content()
    return content.encode() if isinstance(content, str) else content


def _remove_empty_folders(folder: Path, top: Path) -> None:
    """A folder's name may be a person's."""
    with suppress(OSError):
        while folder != top:
            for litter in (".DS_Store", "Thumbs.db"):
                if [path.name for path in folder.iterdir()] == [litter]:
                    (folder / litter).unlink()
            folder.rmdir()
            folder = folder.parent
