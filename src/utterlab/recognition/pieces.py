"""Cutting a recording of any length into pieces that a recogniser takes whole."""

from itertools import pairwise

import numpy as np

from utterlab.corpus.audio import SAMPLE_RATE
from utterlab.recognition.padding import WINDOW_SECONDS

_STEP = SAMPLE_RATE // 20
_PAUSE_STEPS = 7
_CUT_SECONDS = (10, 22)  # Whisper drops more words from a full window, and is slower on it
_SILENT_SHARE = 1e-4  # of the power of the recording's speech


def pieces(samples: np.ndarray) -> list[slice]:
    """Cut in pauses. Silent pieces are left out, since a recogniser would invent words for them."""
    if len(samples) <= WINDOW_SECONDS * SAMPLE_RATE:
        return [slice(0, len(samples))]
    power, cuts = _power(samples), [0]
    earliest, latest = (seconds * SAMPLE_RATE // _STEP for seconds in _CUT_SECONDS)
    while len(power) - cuts[-1] > latest + earliest // 2:
        cuts.append(cuts[-1] + earliest + int(power[cuts[-1] + earliest : cuts[-1] + latest].argmin()))
    floor = _SILENT_SHARE * np.quantile(power, 0.99)
    return [slice(a * _STEP, b * _STEP) for a, b in pairwise([*cuts, len(power)]) if power[a:b].max() > floor]


def halves(samples: np.ndarray) -> list[np.ndarray]:
    power = _power(samples)
    third = len(power) // 3
    return np.split(samples, [(third + int(power[third : 2 * third].argmin())) * _STEP])


def _power(samples: np.ndarray) -> np.ndarray:
    steps = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)
    return np.convolve(np.einsum("st,st->s", steps, steps), np.ones(_PAUSE_STEPS), "same")
