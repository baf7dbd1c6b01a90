"""How much of a recording is silence, from its level alone."""

from typing import NamedTuple

import numpy as np

from utterlab.measure.spectrum import FRAMES_PER_SECOND, HOP, runs
from utterlab.measure.timing import PAUSE_SECONDS

_BELOW_SPEECH_DB = 30
_ABOVE_BACKGROUND_DB = 8


class Silence(NamedTuple):
    seconds: float  # from the first sound to the last
    silent_seconds: float
    speech_rms: float


def holds_speech(samples: np.ndarray) -> bool:
    """An open microphone in a quiet room stays at one level."""
    background, loudest = np.quantile(10 * np.log10(_power(samples)), [0.1, 0.98])
    return bool(loudest - background > _ABOVE_BACKGROUND_DB + 2)


def _power(samples: np.ndarray) -> np.ndarray:
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return np.einsum("ft,ft->f", frames, frames, dtype=np.float64) / HOP + 1e-12


def measure_silence(samples: np.ndarray) -> Silence:
    """Stretches of 150 ms or more that lie 30 dB under the speech, or that barely rise above a noisy background."""
    power = _power(samples)
    level_db = 10 * np.log10(power)
    background, speech = np.quantile(level_db, [0.05, 0.95])
    is_sound = level_db >= min(max(speech - _BELOW_SPEECH_DB, background + _ABOVE_BACKGROUND_DB), speech - 15)
    sounds = runs(is_sound, bridge=round(PAUSE_SECONDS * FRAMES_PER_SECOND) - 1)
    span = sounds[-1][1] - sounds[0][0]
    sounding = sum(end - start for start, end in sounds)
    return Silence(
        span / FRAMES_PER_SECOND, (span - sounding) / FRAMES_PER_SECOND, float(np.sqrt(power[is_sound].mean()))
    )
