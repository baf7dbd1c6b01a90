"""From a recording and the transcript files beside it to utterances."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from utterlab.corpus.audio import AUDIO_SUFFIXES
from utterlab.corpus.settings import plain
from utterlab.corpus.textgrid import TURN_LABEL, SpeakerTiers, read_tiers
from utterlab.corpus.transcript import clean_transcript, participants_lines
from utterlab.corpus.types import Interval, Skipped, Utterance
from utterlab.errors import UnusableFileError
from utterlab.files import read_text
from utterlab.phones.languages import language_code

TIMED_SUFFIXES = (".textgrid", ".cha")
_TEXT_SUFFIXES = (".txt", ".lab")
TRANSCRIPT_SUFFIXES = (*TIMED_SUFFIXES, *_TEXT_SUFFIXES)
_NOT_PASSAGES = ("readme", "license", "licence", "notes", "info", "speakers", "requirements", "constraints")
_LARGEST_OVERLAP_SHARE = 0.25
_SLIP_SECONDS = 0.1  # by which turns overlap through careless timing alone


class TranscriptFiles:
    """Pairs recordings with the files that transcribe them."""

    def __init__(self, files: Sequence[Path], *, passages: bool = True) -> None:
        recordings = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
        self._recordings_called = Counter(path.stem.casefold() for path in recordings)
        audio_folders = {path.parent for path in recordings}
        taken = {(path.parent, path.stem.casefold()) for path in recordings}
        self._beside: dict[tuple[Path | None, str], dict[str, Path]] = defaultdict(dict)
        self._unpaired: dict[Path, list[Path]] = defaultdict(list)
        self._paired_folders: set[Path] = set()
        self.orphans: list[Path] = []  # transcripts whose recording is missing
        for path in files:
            if (suffix := path.suffix.lower()) not in TRANSCRIPT_SUFFIXES:
                continue
            stem = next((s for s in _stems(path) if s in self._recordings_called), "")
            is_about_corpus = plain(path.stem).startswith(_NOT_PASSAGES)
            if (path.parent, stem) in taken:
                self._beside[path.parent, stem][suffix] = path
                self._paired_folders.add(path.parent)
            elif self._recordings_called[stem] == 1 and path.parent not in audio_folders:
                self._beside[None, stem][suffix] = path  # as in audio/ beside transcripts/
            elif suffix in TIMED_SUFFIXES or (not passages and not is_about_corpus):
                self.orphans.append(path)
            elif not is_about_corpus:
                self._unpaired[path.parent].append(path)

    def of(self, audio: Path) -> dict[str, Path]:
        stem = audio.stem.casefold()
        return self._beside.get((None, stem), {}) | self._beside.get((audio.parent, stem), {})

    def text_beside(self, audio: Path) -> str | None:
        beside = self.of(audio)
        return next((read_text(beside[suffix]) for suffix in _TEXT_SUFFIXES if suffix in beside), None)

    def passage(self, audio: Path, task: str = "") -> Path | None:
        """A text that every recording in or below its folder shares: one named after the task, or the only one."""
        for folder in audio.parents:
            texts = self._unpaired.get(folder, [])
            named = [path for path in texts if plain(path.stem) == plain(task)]
            if named or (len(texts) == 1 and not self._paired_folders & {folder, audio.parent}):
                return (named or texts)[0]
        return None


def _stems(path: Path) -> Iterator[str]:
    yield path.stem.casefold()
    yield Path(path.stem).stem.casefold() if Path(path.stem).suffix.lower() in AUDIO_SUFFIXES else ""
    if path.suffix.lower() == ".cha":
        from utterlab.corpus.chat import media_name

        yield media_name(path).casefold()


def annotated(
    whole: Utterance, text: str | None, files: TranscriptFiles, participant: str, realign: bool
) -> list[Utterance | Skipped]:
    """The utterances in one recording. `text` is its transcript from a manifest, if it has one."""
    beside = files.of(whole.audio) if whole.end is None and not whole.start else {}
    names = (participant, whole.sitting.speaker)
    if ".cha" in beside and text is None and ".textgrid" not in beside:
        return _from_chat(whole, beside[".cha"], names)
    if text is None and beside:
        text = files.text_beside(whole.audio)
    if text is None and (passage := files.passage(whole.audio, whole.sitting.task)):
        text = read_text(passage)

    if ".textgrid" in beside:
        tiers = read_tiers(beside[".textgrid"], *names)
        if tiers.phones and not realign:
            return [replace(whole, textgrid=beside[".textgrid"], speaker_tier=tiers.speaker)]
        if is_turns_only(tiers):
            whole = replace(whole, turns=tiers.text)
        elif tiers.text and (text is None or tiers.others or len(tiers.text) > 1):
            return _from_turns(whole, [(turn, {}) for turn in tiers.text], tiers.others)
        elif tiers.words and (text is None or tiers.others or not tiers.phones):
            whole = replace(whole, turns=_joined(tiers.words, tiers.others), words=tiers.words)
            text = " ".join(word.label for word in tiers.words)
        elif text is None:
            raise UnusableFileError(f"{beside['.textgrid'].name} has no words, and there is no transcript beside it")
    return [whole if text is None else replace(whole, text=clean_transcript(participants_lines(text, *names)))]


def is_turns_only(tiers: SpeakerTiers) -> bool:
    return bool(tiers.text) and {turn.label.lower() for turn in tiers.text} <= {TURN_LABEL, "x", tiers.speaker.lower()}


def _from_chat(whole: Utterance, path: Path, names: tuple[str, ...]) -> list[Utterance | Skipped]:
    from utterlab.corpus.chat import read_chat

    chat = read_chat(path)
    speaker = chat.participant(*names)
    sitting = replace(whole.sitting, language=whole.sitting.language or language_code(chat.language))
    whole = replace(whole, sitting=sitting)
    lines = [line for line in chat.lines if line.speaker == speaker]
    if not any(line.times for line in lines):
        said, meant = " ".join(line.said for line in lines), " ".join(line.meant for line in lines)
        return [replace(whole, text=clean_transcript(said), intended=meant)]
    untimed = [
        Skipped(f"{whole.file} [utterance {number}]", "the utterance has no time bullet", sitting)
        for number, line in enumerate(lines, 1)
        if not line.times
    ]
    turns = [
        (
            Interval(*line.times, line.said or "xxx"),
            {"intended": line.meant, "coded": line.coded, "is_overlapped": line.is_overlapped},
        )
        for line in lines
        if line.times
    ]
    others = [Interval(*line.times, "") for line in chat.lines if line.times and line.speaker != speaker]
    return [*_from_turns(whole, turns, others), *untimed]


def _from_turns(
    whole: Utterance, turns: Sequence[tuple[Interval, dict[str, Any]]], others: Sequence[Interval]
) -> list[Utterance | Skipped]:
    """An utterance for each turn, less any moment in which someone else talks."""
    results: list[Utterance | Skipped] = []
    for number, (turn, known) in enumerate(turns, 1):
        file = whole.file if len(turns) == 1 else f"{whole.file} [{turn.start:g}-{turn.end:g} s]"
        alone = _without(turn, others)
        seconds_alone = sum(part.end - part.start for part in alone)
        try:
            if seconds_alone <= (1 - _LARGEST_OVERLAP_SHARE) * (turn.end - turn.start):
                raise UnusableFileError("another speaker talks over this utterance")
            text = clean_transcript(turn.label)
        except UnusableFileError as error:
            results.append(Skipped(file, str(error), whole.sitting))
            continue
        overlap = turn.end - turn.start - seconds_alone
        results.append(
            replace(
                replace(whole, **known),
                is_overlapped=known.get("is_overlapped", False) or overlap > _SLIP_SECONDS,
                id=whole.id if len(turns) == 1 else f"{whole.id}-{number:04d}",
                file=file,
                text=text,
                start=alone[0].start,
                end=alone[-1].end,
                turns=tuple(alone) if len(alone) > 1 else (),
            )
        )
    return results


def _joined(words: Sequence[Interval], others: Sequence[Interval]) -> tuple[Interval, ...]:
    """The turns that these words make. A pause is the speaker's own unless someone else talks in it."""
    turns = [words[0]._replace(label="")]
    for word in words[1:]:
        if any(other.start < word.start and other.end > turns[-1].end for other in others):
            turns.append(word._replace(label=""))
        else:
            turns[-1] = turns[-1]._replace(end=word.end)
    return tuple(turns)


def _without(turn: Interval, others: Sequence[Interval]) -> list[Interval]:
    parts, start = [], turn.start
    for other in sorted(other for other in others if other.start < turn.end and other.end > turn.start):
        parts.append(Interval(start, other.start, ""))
        start = max(start, other.end)
    return [part for part in [*parts, Interval(start, turn.end, "")] if part.end > part.start]
