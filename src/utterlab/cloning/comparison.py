"""A take beside the base voice's reading of the same words, phone by phone."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from utterlab.cloning.steering import MEASURES, heard, measure_phones, phone_means
from utterlab.cloning.takes import Take
from utterlab.corpus.types import Interval
from utterlab.errors import UnusableFileError
from utterlab.phones.ipa import broad, is_vowel, nearest_english
from utterlab.phones.languages import load_language
from utterlab.phones.stressed import Phones, say_words
from utterlab.voice.latents import phrases
from utterlab.voice.piper import load_voice
from utterlab.voice.script import Item, Kind, Sentence, as_sounds


class Comparison(NamedTuple):
    """A row for each phone that both said."""

    means: np.ndarray  # the voice's latents
    differences: np.ndarray  # [phone, measure and then log duration]: the speaker's less the voice's
    phones: np.ndarray  # the voice's, with their stress
    ends_word: np.ndarray
    heard: np.ndarray  # as in a take
    speakers: np.ndarray

    @property
    def sounds(self) -> list[tuple[str, bool, str]]:
        return list(zip(self.phones.tolist(), self.ends_word.tolist(), self.heard.tolist(), strict=True))


DURATION = MEASURES


def joined(comparisons: Sequence[Comparison | None]) -> Comparison:
    return Comparison(*map(np.concatenate, zip(*filter(None, comparisons), strict=True)))


def heard_sounds(dialect: str, take: Take) -> list[tuple[str, bool, str]]:
    """As `Comparison.sounds`, without synthesising anything."""
    said, pairs = _paired(dialect, take)
    phones = sum(said, ())
    return [(phones[in_voice], ends_word, take.heard[in_take]) for in_take, in_voice, ends_word in pairs]


def _paired(dialect: str, take: Take) -> tuple[list[Phones], list[tuple[int, int, bool]]]:
    """The voice's phones for each word; and each phone's place in the take and among those, and if it ends a word."""
    words, real, language = take.alignment.words, take.alignment.phones, take.utterance.sitting.language
    said = say_words([word.label for word in words], dialect if language == "en" else _espeak_name(language))
    pairs, done = [], 0
    for word, phones in zip(words, said, strict=True):
        own = [index for index, phone in enumerate(real) if word.start <= phone.start < word.end]
        for theirs, ours, count in SequenceMatcher(
            None, _keys([real[i].label for i in own]), _keys(phones)
        ).get_matching_blocks():
            pairs += [(own[theirs + i], done + ours + i, ours + i == len(phones) - 1) for i in range(count)]
        done += len(phones)
    return said, pairs


def compare(voice_name: str, take: Take) -> Comparison | None:
    voice, words, real = load_voice(voice_name), take.alignment.words, take.alignment.phones
    said, pairs = _paired(voice.facts.dialect, take)
    if not pairs:
        return None
    items = tuple(
        Item(Kind.WORD, word.label, sounds=as_sounds(phones)) for word, phones in zip(words, said, strict=True)
    )
    (phrase,) = phrases(voice, Sentence(items), np.random.default_rng(0))
    spans = _spans(real) - take.start
    try:
        measured = np.column_stack([measure_phones(take.clip().samples, spans), np.log(np.diff(spans) + 0.01)])
    except UnusableFileError:  # such as a stretch of digital silence
        return None
    seconds = np.diff(phrase.spans) * voice.facts.hop / voice.facts.sample_rate
    synthetic = np.column_stack([heard(voice, phrase, 0), np.log(seconds + 0.01)])
    in_take, in_voice, ends_word = map(np.array, zip(*pairs, strict=True))
    return Comparison(
        phone_means(phrase)[in_voice],
        measured[in_take] - synthetic[in_voice],
        np.array(sum(said, ()))[in_voice],
        ends_word,
        np.array(take.heard)[in_take],
        np.full(len(pairs), take.utterance.sitting.speaker),
    )


def _espeak_name(code: str) -> str:
    language = load_language(code)
    return "cmn" if language.pronouncer == "pinyin" else language.espeak


def _keys(phones: Sequence[str]) -> list[tuple[str, ...]]:
    """The aligner's English is American and the voices' is British, so any vowel answers to any other."""
    return [("vowel",) if is_vowel(broad(phone)) else nearest_english(phone) for phone in phones]


def _spans(phones: Sequence[Interval]) -> np.ndarray:
    return np.array([phone[:2] for phone in phones])
