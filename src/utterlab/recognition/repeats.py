"""Finding where a speaker says the same thing twice or more in a row, from the sound alone.

Whisper learned from tidied transcripts, so it writes a repeated word or sentence once, or else never stops.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d

from utterlab.recognition.padding import FRAME_SAMPLES

_BELOW_SPEECH_DB, _ABOVE_BACKGROUND_DB = 30, 6
_SHORTEST_ROUND_FRAMES = 6
_DRIFT_FRAMES = 21
_ALIKE = 0.38  # the cosine above which two frames count toward a repeat
_CHANGED = 0.2  # the sound must have been this unlike in between, or a held vowel would repeat itself
_LEAST_SCORE = 2.5
_LEAST_COVERED = 0.75  # of a round, by its likeness to the next

Match = tuple[int, int]  # a frame, and the frame of the next round that is like it


def find_rounds(samples: np.ndarray, frames: np.ndarray) -> list[int]:
    """The sample at which each round of the clearest repeat starts, or none. `frames` are the encoder's."""
    power = _frame_power(samples)
    sounding = _sounding_frames(power)
    if len(sounding) < 2 * _SHORTEST_ROUND_FRAMES:
        return []
    path = _best_path(_gains(frames[sounding]))
    starts = [_quietest(power, sounding, start) for start in _starts(path)] if path else []
    return [start * FRAME_SAMPLES for start in starts]


def _frame_power(samples: np.ndarray) -> np.ndarray:
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    return 10 * np.log10(frames.var(axis=1) + 1e-12)


def _sounding_frames(power: np.ndarray) -> np.ndarray:
    """Pauses are left out, since they differ in length from round to round."""
    if not len(power):
        return np.zeros(0, int)
    background, speech = np.quantile(power, [0.05, 0.95])
    return np.flatnonzero(power > max(speech - _BELOW_SPEECH_DB, background + _ABOVE_BACKGROUND_DB))


def _gains(frames: np.ndarray) -> np.ndarray:
    """[frame, later frame]: how much it speaks for a repeat that the second is the first again."""
    # Slow drift encodes a frame's position, and would make all near frames alike.
    vectors = frames - uniform_filter1d(frames, _DRIFT_FRAMES, axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    cosines = vectors @ vectors.T
    is_earlier = np.tri(len(frames), dtype=bool)
    has_changed = np.minimum.accumulate(np.where(is_earlier, 1, cosines), axis=1) < _CHANGED
    gains = np.where(has_changed, cosines - _ALIKE, -_ALIKE)
    gains[np.tri(len(frames), k=_SHORTEST_ROUND_FRAMES - 1, dtype=bool)] = -np.inf
    return gains


def _best_path(gains: np.ndarray) -> list[Match]:
    """The best local alignment of the speech with itself in which the first round runs up to the second."""
    scores = np.zeros((len(gains) + 2, len(gains) + 2), np.float32)  # with a margin, for the steps back
    for frame, row in enumerate(gains):
        best = np.maximum(np.maximum(scores[frame + 1, 1:-1], scores[frame + 1, :-2]), scores[frame, 1:-1])
        np.maximum(best + row, 0, out=scores[frame + 2, 2:])
    ends = np.argwhere((scores[2:, 2:] >= _LEAST_SCORE) & (gains > 0))
    tried: set[Match] = set()
    for frame, other in ends[np.argsort(-scores[2:, 2:][tuple(ends.T)])].tolist():
        if (frame, other) not in tried:
            path = _path_to(scores, frame, other)
            first, second = path[0]
            if frame + 1 - first >= _LEAST_COVERED * (second - first):
                return path
            tried.update(path)
    return []


def _path_to(scores: np.ndarray, frame: int, other: int) -> list[Match]:
    path = []
    while scores[frame + 2, other + 2] > 0:
        path.append((frame, other))
        # One round may be up to twice as quick as the other.
        before = [(frame - 1, other - 1), (frame - 1, other - 2), (frame - 2, other - 1)]
        frame, other = max(before, key=lambda match: scores[match[0] + 2, match[1] + 2])
    return path[::-1]


def _starts(path: list[Match]) -> Iterator[int]:
    """Each round starts where the path takes the start of the one before."""
    frames, matches = np.array(path).T
    start, following = path[0]
    yield start
    while True:
        yield following
        start, following = following, round(float(np.interp(following, frames, matches)))
        if frames[-1] + 1 - start < _LEAST_COVERED * (matches[-1] - frames[-1]):
            return


def _quietest(power: np.ndarray, sounding: np.ndarray, start: int) -> int:
    """The frame at which to cut, near this place among the sounding ones."""
    first, last = sounding[max(start - 3, 0)], sounding[start] + 1
    if start < 3:
        first = max(first - 5, 0)
    return int(first + power[first:last].argmin())
