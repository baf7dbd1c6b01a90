"""From recordings' values and their words to the rows of the tables."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from utterlab.corpus.synthetic import labels_of
from utterlab.corpus.types import Utterance
from utterlab.recognition.errors import KINDS, Errors, count_errors, normalised, words_of

ENCODER = "utterlab timbre projection"

Row = dict[str, object]


class Texts(NamedTuple):
    intended: str
    spoken: str  # with fillers and fragments
    counted: str  # the words said, less fillers and fragments


class Measured(NamedTuple):
    utterance: Utterance
    values: dict[str, Any]
    texts: Texts
    errors: dict[str, Errors]  # by column, such as wer_spoken


def texts_of(utterance: Utterance) -> Texts:
    """From what `speak` wrote beside the audio, or else from the transcript."""
    with suppress(KeyError, TypeError):
        if utterance.end is None and (about := labels_of(utterance.audio)):
            said = (
                event.get("text", "") for event in about["events"] if event["type"] not in ("filler", "false_start")
            )
            return Texts(about["text"], about["spoken"], " ".join(said))
    intended = utterance.intended or utterance.text
    return Texts(intended, utterance.text, intended)


def with_errors(utterance: Utterance, values: dict[str, Any]) -> Measured:
    language = utterance.sitting.language
    texts = Texts(*(normalised(text, language) for text in texts_of(utterance)))
    errors = {
        f"{rate}_{name}": count_errors(text, values["heard"], language, characters=rate == "cer")
        for rate in ("wer", "cer")
        for name, text in (("intended", texts.intended), ("spoken", texts.spoken))
        if text
    }
    return Measured(utterance, values, texts, errors)


def summarise(recordings: Sequence[Measured]) -> Row:
    """Rates are totals over totals, so a long utterance counts for more."""
    sitting = recordings[0].utterance.sitting
    seconds, silent, rms = (
        np.array([r.values[name] for r in recordings]) for name in ("seconds", "silent_seconds", "rms")
    )
    minutes = seconds[[bool(r.texts.intended) for r in recordings]].sum() / 60
    pitches = [r.values["pitch_hz"] for r in recordings if r.values["pitch_hz"]]

    def rate(name: str) -> float | None:
        words = sum(len(words_of(getattr(r.texts, name), sitting.language)) for r in recordings)
        return float(words / minutes) if minutes else None

    row: Row = {"dataset": sitting.dataset, "speaker_id": sitting.speaker, "visit": sitting.visit, "task": sitting.task}
    row |= {
        "seconds": float(seconds.sum()),
        "words_per_minute": rate("counted"),
        "intended_words_per_minute": rate("intended"),
        "pause_ratio": float(silent.sum() / seconds.sum()),
        "pitch_median_hz": float(np.median(pitches)) if pitches else None,
        "energy_rms": float(np.sqrt(np.average(rms**2, weights=seconds - silent))),
    }
    for name in ("wer_intended", "wer_spoken", "cer_intended", "cer_spoken"):
        each = [r.errors.get(name, Errors(0, 0, 0, 0)) for r in recordings]
        errors = Errors(*map(sum, zip(*each, strict=True)))
        counts = {name: errors.total} | {f"{name}_{kind}": getattr(errors, kind) for kind in KINDS}
        row |= {column: count / errors.length if errors.length else None for column, count in counts.items()}
    return row


def consistency(recordings: Sequence[Measured]) -> float | None:
    """The mean cosine between any two of the recordings' voice embeddings."""
    vectors = np.array([r.values["timbre"] for r in recordings if r.values["timbre"]])
    count = len(vectors)
    return float((np.sum(vectors.sum(axis=0) ** 2) - count) / (count * (count - 1))) if count > 1 else None
