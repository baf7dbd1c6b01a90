"""Which sounds a speaker replaces with which, from what each of their phones was heard as."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scipy.special import bdtrc

from utterlab.phones.ipa import broad, is_vowel, nearest_english
from utterlab.phones.notation import ARPABET

Sounds = Sequence[tuple[str, bool, str]]  # each phone, whether it ends a word, and what it was heard as

_FEWEST_TIMES = 3
_SIGNIFICANT = 0.001  # since some fifty changes are tried for each speaker
# The classifier mishears up to a fifth of a healthy speaker's phones, and a few kinds of phone half of the time.
_HEALTHY_MISHEARD_SHARE, _HEALTHY_WER = 0.22, 0.2
_USUAL_CONFUSION, _COMMON_CONFUSION, _BEYOND_CONFUSION = 0.05, 0.35, 0.7
# As the default voices were taught to say them.
_SPOKEN_AS = ARPABET | {"AA": "ɑː", "AE": "a", "AO": "ɔː", "ER": "ɜː", "IY": "iː", "OW": "əʊ", "UW": "uː"}


class _Change(NamedTuple):
    phone: str
    ends_word: bool
    heard: str
    times: int
    tries: int

    @property
    def chance(self) -> float:
        """The least that the counts support."""
        return (self.times - math.sqrt(self.times)) / self.tries


def sound_changes(sounds: Sounds, least: float = 0.04) -> dict[str, float]:
    """Rules for all that was often heard as another sound, rightly or not. They serve to make speech harder."""
    return _rules((change, change.chance) for change in _changes(sounds) if change.chance >= least)


def evident_changes(sounds: Sounds, word_error_rate: float) -> dict[str, float]:
    """Rules for the changes that the classifier's own errors cannot explain.

    In a speaker who is otherwise clear, only a sound that is replaced nearly every time counts.
    """
    changes = _changes(sounds)
    misheard = sum(change.times for change in changes)
    if word_error_rate > _HEALTHY_WER and _exceeds(misheard, len(sounds), _HEALTHY_MISHEARD_SHARE):
        evident = [c for c in changes if _exceeds(c.times, c.tries, _USUAL_CONFUSION)]
    else:
        evident = [
            c
            for c in changes
            if c.times >= _BEYOND_CONFUSION * c.tries and _exceeds(c.times, c.tries, _COMMON_CONFUSION)
        ]
    return _rules((change, change.chance) for change in evident)


def changes_from(base: Sounds, sounds: Sounds, least: float) -> dict[str, float]:
    """Rules for the changes that are surely commoner than in the base, at the rate by which they are."""
    from scipy.stats import fisher_exact

    base_tries, base_times = _counts(base)
    found = []
    for change in _changes(sounds):
        tries, times = base_tries[change[:2]], base_times[change[:3]]
        chance = change.chance - times / max(tries, 1)
        table = [[change.times, change.tries - change.times], [times, tries - times]]
        if chance >= least and fisher_exact(table, alternative="greater").pvalue < _SIGNIFICANT:
            found.append((change, chance))
    return _rules(found)


def _exceeds(times: int, tries: int, share: float) -> bool:
    return times > 0 and bdtrc(times - 1, tries, share) < _SIGNIFICANT


def _rules(chances: Iterable[tuple[_Change, float]]) -> dict[str, float]:
    rules = {}
    for change, chance in chances:
        if change.times >= _FEWEST_TIMES:
            for context in [""] if is_vowel(change.phone) else [" / _ #"] if change.ends_word else [" / _ V", " / _ C"]:
                rules[f"{change.phone} > {_SPOKEN_AS[change.heard]}{context}"] = round(chance, 3)
    return rules


def _changes(sounds: Sounds) -> list[_Change]:
    """The commonest first."""
    tries, counts = _counts(sounds)
    return [_Change(*key, times, tries[key[:2]]) for key, times in counts.most_common()]


def _counts(sounds: Sounds) -> tuple[Counter[tuple[str, bool]], Counter[tuple[str, bool, str]]]:
    tries, changes = Counter[tuple[str, bool]](), Counter[tuple[str, bool, str]]()
    for stressed, ends_word, heard in sounds:
        phone = broad(stressed)
        place = (phone, ends_word and not is_vowel(phone))
        tries[place] += 1
        if heard and heard not in nearest_english(phone) and is_vowel(ARPABET[heard]) == is_vowel(phone):
            changes[*place, heard] += 1
    return tries, changes
