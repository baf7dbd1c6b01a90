"""Repetition in what a recogniser wrote: the speaker's own, or a loop that it could not leave."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from utterlab.phones.spoken import written_words

_FEWEST_LOOPS = 3
_LONGEST_REPEATED_WORDS = 8
_LEAST_AGREEMENT = 0.8
_TOO_MANY_TO_COUNT = 6  # from here on Whisper tends to add some


class Loop(NamedTuple):
    end: int  # of its first round
    period: int


class _Repeats(NamedTuple):
    said_once: list[str]
    rounds: int  # after the first of each repeat


def find_loop(items: Sequence[object]) -> Loop | None:
    """What an output that never ended kept repeating."""
    for period in range(1, len(items) // _FEWEST_LOOPS + 1):
        end = len(items)
        while end > period and items[end - 1] == items[end - 1 - period]:
            end -= 1
        if len(items) - end >= max((_FEWEST_LOOPS - 1) * period, 6):
            return Loop(end, period)
    return None


def without_loop(tokens: list[int]) -> list[int]:
    """Of an output that never ended, up to the end of the first round of what it kept repeating."""
    return tokens[: loop.end] if (loop := find_loop(tokens)) else tokens


def with_rounds(endless: str, rounds: int, rest: str) -> str | None:
    """An endless text with its loop said `rounds` times, if it has one. `rest` was heard from the last round on."""
    words = endless.split()[:-1]  # the last may be cut short
    keys = [written_words(word) for word in words]
    if not (loop := find_loop(keys)):
        return None
    first = loop.end - loop.period
    rest_words = rest.split()
    if [written_words(word) for word in rest_words[: loop.period]] == keys[first : loop.end]:
        rest_words = rest_words[loop.period :]
    elif rounds < _FEWEST_LOOPS:  # the sound's repeat may be of something else
        return None
    elif len(rest_words) <= loop.period:  # the last round, misheard for want of context
        rest_words = []
    return " ".join([*words[: first + rounds * loop.period], *rest_words])


def counts_repeats_better(text: str, other: str, rounds: int) -> bool:
    """Whether `other` says much the same as `text`, with its repeats nearer to the `rounds` found in the sound.

    That count falls short more often than over, so where the text has too few, any more will do.
    """
    ours, theirs = _repeats(written_words(text)), _repeats(written_words(other))
    if not _agree(ours.said_once, theirs.said_once):
        return False
    if ours.rounds < rounds - 1:
        return theirs.rounds > ours.rounds
    return rounds - 1 <= theirs.rounds < ours.rounds and ours.rounds >= _TOO_MANY_TO_COUNT


def restores_a_repeat(text: str, parts: Sequence[str]) -> bool:
    """Whether these parts, heard singly, hold the same words twice where `text` had them once."""
    words = [written_words(part) for part in parts]
    lost = sum(map(len, words)) - len(written_words(text))
    return lost >= 2 and any(_overlap(first, second) for first, second in pairwise(words))


def _overlap(first: list[str], second: list[str]) -> bool:
    """Whether the second starts with about half or more of the words that end the first."""
    shorter = min(len(first), len(second))
    return any(_agree(first[-count:], second[:count], 0.5) for count in range(2, shorter + 1))


def _repeats(words: list[str]) -> _Repeats:
    kept, count = list[str](), 0
    for word in words:
        kept.append(word)
        for length in range(1, min(len(kept) // 2, _LONGEST_REPEATED_WORDS) + 1):
            if kept[-length:] == kept[-2 * length : -length]:
                del kept[-length:]
                count += 1
                break
    return _Repeats(kept, count)


def _agree(first: list[str], second: list[str], least: float = _LEAST_AGREEMENT) -> bool:
    return SequenceMatcher(None, first, second, autojunk=False).ratio() >= least
