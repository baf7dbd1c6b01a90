"""Word and character error rates, split into their kinds."""

from collections.abc import Sequence

import jiwer

from utterlab.phones.spoken import english_words, written_words

KINDS = ("deletions", "substitutions", "insertions")


def normalised(text: str, language: str) -> str:
    return " ".join(english_words(text) if language == "en" else written_words(text))


def count_errors(reference: str, heard: str, *, characters: bool = False) -> dict[str, int]:
    """Of normalised texts: each kind of error, and the reference's `length`."""
    result = (jiwer.process_characters if characters else jiwer.process_words)(reference, heard)
    return {kind: getattr(result, kind) for kind in KINDS} | {
        "length": result.hits + result.substitutions + result.deletions
    }


def capped_error_rate(texts: Sequence[str], heard: Sequence[str], language: str, *, characters: bool = False) -> float:
    """No utterance counts for more errors than its length, so that one runaway output cannot decide."""
    counts = [
        count_errors(normalised(text, language), normalised(own, language), characters=characters)
        for text, own in zip(texts, heard, strict=True)
    ]
    errors = sum(min(sum(count[kind] for kind in KINDS), count["length"]) for count in counts)
    return errors / max(sum(count["length"] for count in counts), 1)
