"""CHAT transcripts, as TalkBank and CLAN write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pylangacq import CHAT

from utterlab.corpus.transcript import choose_participant
from utterlab.errors import UnusableFileError
from utterlab.files import read_text

_SUBJECT_ROLES = ("Participant", "Subject", "Patient", "Target_Child", "Target_Adult")
_INTERJECTION = re.compile(r"&\*\w+:\S+")  # another speaker's word within a line
_EVENT = re.compile(r"&[={}]\S*|\b(?:xxx|yyy|www)\b")
_OVERLAP = re.compile(r"\[[<>]\d*\]|\+<|&=overlapped")


class Line(NamedTuple):
    speaker: str
    said: str  # with fillers, fragments, repetitions and errors
    meant: str  # with the targets of errors, and without the rest
    times: tuple[float, float] | None
    coded: str

    @property
    def is_overlapped(self) -> bool:
        return bool(_OVERLAP.search(self.coded))


@dataclass(frozen=True)
class Chat:
    lines: tuple[Line, ...]
    roles: dict[str, str]
    language: str

    def participant(self, *names: str) -> str:
        speakers = list(dict.fromkeys(line.speaker for line in self.lines))
        subjects = [speaker for speaker in speakers if self.roles.get(speaker) in _SUBJECT_ROLES]
        chosen = choose_participant(speakers, *names, *(subjects if len(subjects) == 1 else ()))
        if chosen is None:
            raise UnusableFileError(
                f"the CHAT file has the speakers {', '.join(speakers)}; name the one to measure with --participant"
            )
        return chosen


def read_chat(path: Path) -> Chat:
    try:
        # Analysis tiers are not needed, and one that does not match its line must not cost the line.
        parsed = CHAT.from_strs(
            [_INTERJECTION.sub("&=overlapped", read_text(path))],
            parallel=False,
            strict=False,
            mor_tier=None,
            gra_tier=None,
        )
    except ValueError as error:
        raise UnusableFileError(f"{path.name} cannot be read as CHAT: {error}") from error
    lines = tuple(_line(utterance) for utterance in parsed.utterances() if utterance.participant)
    if not lines:
        raise UnusableFileError(f"{path.name} has no utterances")
    roles = {participant.code: participant.role for participant in parsed.participants()}
    return Chat(lines, roles, next(iter(parsed.languages()), ""))


def media_name(path: Path) -> str:
    match = None
    with suppress(UnusableFileError):  # reported when the transcript itself is read
        match = re.search(r"^@Media:\s*([^,\n]+)", read_text(path), re.MULTILINE)
    return match[1].strip() if match else path.stem


def _line(utterance: Any) -> Line:
    marks = utterance.time_marks
    return Line(
        speaker=utterance.participant,
        said=_words(utterance.audible or ""),
        meant=_words(" ".join(token.word for token in utterance.tokens or ())),
        times=(marks[0] / 1000, marks[1] / 1000) if marks and marks[1] > marks[0] else None,
        coded=utterance.tiers[utterance.participant],
    )


def _words(text: str) -> str:
    text = re.sub("[:^ˈˌ↑↓]", "", _EVENT.sub(" ", text))
    return " ".join(word for word in re.split(r"[\s+_~]+", text) if any(map(str.isalnum, word)))
