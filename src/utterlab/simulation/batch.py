"""A text file, one utterance a line, as a speaker's folder."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from utterlab.corpus.synthetic import is_synthetic, labels_of
from utterlab.errors import UnusableFileError, UsageError, UtterlabError
from utterlab.files import digest, read_text, write_text
from utterlab.jobs import Workers
from utterlab.simulation.casting import Casting
from utterlab.simulation.patient import Patient
from utterlab.simulation.speech import LABEL_SUFFIXES, check_free
from utterlab.version import __version__

MOST_LINES = 100_000

_log = logging.getLogger(__name__)
_SUFFIXES = (".wav", ".txt", *LABEL_SUFFIXES)


@dataclass(frozen=True)
class Batch:
    out: Path
    patient: Patient
    casting: Casting
    seed: int
    textgrid: bool
    chat: bool


class _Line(NamedTuple):
    number: int
    text: str
    path: Path
    repeats: int  # how often this text came before, so that each copy is said anew


def speak_lines(workers: Workers, text_file: Path, batch: Batch) -> list[Path]:
    lines = _read_lines(text_file, batch.out)
    voice_key = batch.casting.speaker(batch.patient).key
    with workers:
        job = partial(_speak_line, batch, voice_key, workers.threads_each(len(lines)))
        problems = workers.map(job, lines, "Speaking")
    written = [line.path for line, problem in zip(lines, problems, strict=True) if not problem]
    if not written:
        raise UtterlabError(f"{text_file.name}, line {lines[0].number}: {problems[0]}")
    for line, problem in zip(lines, problems, strict=True):
        if problem:
            _log.warning("skipped line %d: %s", line.number, problem)
    _remove_all_but(written, batch.out)
    return written


def _read_lines(path: Path, out: Path) -> list[_Line]:
    if out.is_file() or out.suffix.lower() == ".wav":
        raise UsageError(f"with --text-file, --out must be a folder, not {out}")
    texts = [(number, text.strip()) for number, text in enumerate(read_text(path).split("\n"), 1) if text.strip()]
    if len(texts) > MOST_LINES:
        raise UtterlabError(f"{path.name} has over {MOST_LINES:,} lines; split it")
    if not texts:
        raise UtterlabError(f"{path.name} is empty")
    lines, seen = [], Counter[str]()
    for place, (number, text) in enumerate(texts, 1):
        lines.append(_Line(number, text, out / f"{place:0{max(len(str(len(texts))), 4)}d}.wav", seen[text]))
        check_free(lines[-1].path, _SUFFIXES[1:])
        seen[text] += 1
    return lines


def _speak_line(batch: Batch, voice_key: str, threads: int, line: _Line) -> str:
    """Returns why the line could not be said, if so. One that an earlier run finished is left as it is."""
    key = digest(line.text, line.repeats, batch.patient, voice_key, batch.seed, batch.textgrid, batch.chat, __version__)
    transcript = line.path.with_suffix(".txt")
    if labels_of(line.path).get("key") == key and line.path.exists() and transcript.exists():
        return ""
    try:
        speech = batch.casting.speaker(batch.patient, threads).say(line.text, batch.seed + 1_000_003 * line.repeats)
    except UnusableFileError as error:
        return str(error)
    transcript.unlink(missing_ok=True)  # it comes last, and vouches for the rest
    replace(speech, settings=speech.settings | {"key": key}).save(line.path, textgrid=batch.textgrid, chat=batch.chat)
    write_text(transcript, speech.text + "\n")
    return ""


def _remove_all_but(written: list[Path], out: Path) -> None:
    """What is left of an earlier, longer file would pass for part of this one."""
    for path in set(out.glob("[0-9]*.wav")).difference(written):
        if "key" in labels_of(path) and is_synthetic(path):
            for suffix in _SUFFIXES:
                path.with_suffix(suffix).unlink(missing_ok=True)
