"""Word and character errors, split into their kinds."""

from collections.abc import Iterable
from typing import NamedTuple

import jiwer

from utterlab.phones.spoken import english_words, written_words

KINDS = ("deletions", "substitutions", "insertions")
_UNSPACED = ("zh", "ja", "th")


class Errors(NamedTuple):
    deletions: int
    substitutions: int
    insertions: int
    length: int  # of the reference

    @property
    def total(self) -> int:
        return self.deletions + self.substitutions + self.insertions

    @property
    def capped(self) -> int:
        """No more than the reference is long, so that one runaway output cannot decide."""
        return min(self.total, self.length)


def normalised(text: str, language: str) -> str:
    return " ".join(english_words(text) if language == "en" else written_words(text))


def words_of(text: str, language: str) -> list[str]:
    """In a script without spaces, each character counts as a word."""
    words = normalised(text, language).split()
    return list("".join(words)) if language in _UNSPACED else words


def count_errors(reference: str, heard: str, language: str, *, characters: bool = False) -> Errors:
    space = "" if characters and language in _UNSPACED else " "
    process = jiwer.process_characters if characters else jiwer.process_words
    found = process(space.join(words_of(reference, language)), space.join(words_of(heard, language)))
    length = found.hits + found.substitutions + found.deletions
    return Errors(found.deletions, found.substitutions, found.insertions, length)


def error_rate(
    texts: Iterable[str], heard: Iterable[str], language: str, *, characters: bool = False, capped: bool = False
) -> float:
    counts = [count_errors(*pair, language, characters=characters) for pair in zip(texts, heard, strict=True)]
    return sum(count.capped if capped else count.total for count in counts) / max(sum(c.length for c in counts), 1)
