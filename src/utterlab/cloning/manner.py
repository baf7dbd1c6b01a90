"""A speaker's habits, counted from their takes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from utterlab.cloning.takes import Take, joined_alignment
from utterlab.measure.pitch import pitch_hz
from utterlab.measure.timing import measure_timing
from utterlab.phones.contrasts import CONTRAST_NAMES
from utterlab.phones.ipa import broad, is_vowel, nearest_english
from utterlab.phones.notation import ARPABET
from utterlab.profiling.method import DEFAULT_EMBEDDING, METHODS
from utterlab.profiling.reference import built_in_reference
from utterlab.profiling.run import Run
from utterlab.profiling.scores import ScoreJob, score
from utterlab.profiling.screening import Speech
from utterlab.simulation.lexicon import WORDS
from utterlab.simulation.likeness import articulation_levels
from utterlab.simulation.pausing import HEALTHY_PAUSED_SHARE, HEALTHY_SILENCE_A_WORD
from utterlab.voice.habits import Habits
from utterlab.voice.script import Delivery

Sounds = Sequence[tuple[str, bool, str]]  # each phone, whether it ends a word, and what it was heard as

_FEWEST_SENTENCE_PHONES = 100
_LONGEST_PAUSE_SECONDS = 4.0
_HEALTHY_SHARE = 0.75  # of the reference's d-primes: another room or microphone can take the rest
_FEWEST_TIMES = 3
# As the default voices were taught to say them.
_SPOKEN_AS = ARPABET | {"AA": "ɑː", "AE": "a", "AO": "ɔː", "ER": "ɜː", "IY": "iː", "OW": "əʊ", "UW": "uː"}


def pitch_of(recordings: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """The median and the spread in semitones above 1 Hz, and the seconds of voicing."""
    hz = np.concatenate([pitch_hz(samples) for samples in recordings])
    low, median, high = np.quantile(12 * np.log2(hz[hz > 0]), [0.16, 0.5, 0.84]) if hz.any() else (0, 0, 0)
    return float(median), float(high - low) / 2 + 0.01, np.count_nonzero(hz) / 100


def timing_habits(takes: Sequence[Take]) -> Habits:
    """From sentences if there are enough, since words said alone are slower."""
    parts: dict[object, list[Take]] = defaultdict(list)
    for take in takes:
        parts[take.utterance].append(take)
    wholes = [joined_alignment(own) for own in parts.values()]
    sentences = [alignment for alignment in wholes if len(alignment.words) >= 3]
    wholes = sentences if sum(len(a.phones) for a in sentences) >= _FEWEST_SENTENCE_PHONES else wholes
    timing = measure_timing(wholes)
    words = [word.label for alignment in wholes for word in alignment.words]
    gaps = [after.start - word.end for alignment in wholes for word, after in pairwise(alignment.words)]
    return Habits(
        log_tempo=math.log(timing["speech_rate"] / Delivery().phones_per_second),
        paused_share=timing.get("pause_rate", HEALTHY_PAUSED_SHARE) - HEALTHY_PAUSED_SHARE,
        silence_a_word=sum(g for g in gaps if g < _LONGEST_PAUSE_SECONDS) / len(words) - HEALTHY_SILENCE_A_WORD
        if gaps
        else 0,
        fillers_a_word=sum(word in WORDS["filler_sounds"] for word in words) / len(words),
    )


def sound_changes(sounds: Sounds, base: Sounds = (), least: float = 0.04) -> dict[str, float]:
    """Rules for what was heard as another sound, at the least rate that the counts support beyond the base's."""
    (tries, changes), (base_tries, base_changes) = _counts(sounds), _counts(base)
    rules = {}
    for (place, heard), times in changes.most_common():
        chance = (times - math.sqrt(times)) / tries[place] - base_changes[place, heard] / max(base_tries[place], 1)
        if times >= _FEWEST_TIMES and chance >= least:
            phone, ends_word = place
            for context in [""] if is_vowel(phone) else [" / _ #"] if ends_word else [" / _ V", " / _ C"]:
                rules[f"{phone} > {_SPOKEN_AS[heard]}{context}"] = round(chance, 3)
    return rules


def _counts(sounds: Sounds) -> tuple[Counter, Counter]:
    tries, changes = Counter[tuple[str, bool]](), Counter[tuple[tuple[str, bool], str]]()
    for stressed, ends_word, heard in sounds:
        phone = broad(stressed)
        place = (phone, ends_word and not is_vowel(phone))
        tries[place] += 1
        if heard and heard not in nearest_english(phone) and is_vowel(ARPABET[heard]) == is_vowel(phone):
            changes[place, heard] += 1
    return tries, changes


def blurring(run: Run, speeches: Sequence[Speech]) -> dict[str, float]:
    """Ratings that give the simulator the speaker's d-primes, where those are clearly under a healthy speaker's."""
    speech = max(speeches, key=lambda speech: len(speech.kept))
    (setup,) = (
        s for s in run.setups(METHODS["default"], [DEFAULT_EMBEDDING]) if s.language.code == speech.sitting.language
    )
    if not (reference := built_in_reference(setup)):
        return {}
    values = score(ScoreJob(setup, speech, reference.directions_for(speech))).values
    ratios = {
        f"{name}_dprime_ratio": min(values[f"{name}_dprime"] / reference.norms[name]["mean"] / _HEALTHY_SHARE, 1)
        for name in CONTRAST_NAMES
        if f"{name}_dprime" in values
    }
    return {name: round(level, 2) for name, level in articulation_levels(ratios).items() if level > 0.05}
