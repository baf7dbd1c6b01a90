"""Whisper pads every clip to 30 s. This chooses the few frames of that padding that are worth computing.

It cannot all go: Whisper parks most of its attention on some fixed positions, its sinks, and rambles without them.
Those are kept. Of the rest, one frame stands in for each run, and counts for as many in attention.
"""

from typing import NamedTuple

import numpy as np

from utterlab.corpus.audio import SAMPLE_RATE

WINDOW_SECONDS = 30
WINDOW_FRAMES = 1500
FRAME_SAMPLES = WINDOW_SECONDS * SAMPLE_RATE // WINDOW_FRAMES
SINKS = 128

_SILENT_FRAMES = 10  # computed in full after the clip
_EDGE_FRAMES = 3  # the convolutions see the end of the window from the last two
_RUN_FRAMES = 32


class Thinned(NamedTuple):
    samples: np.ndarray  # the clip and a little silence
    rows: np.ndarray  # for each kept frame, which frame of these samples it equals
    positions: np.ndarray  # in the whole window
    log_weights: np.ndarray


def thinned(samples: np.ndarray, sinks: np.ndarray) -> Thinned:
    frames = min(len(samples) // FRAME_SAMPLES + _SILENT_FRAMES + _EDGE_FRAMES, WINDOW_FRAMES)
    padded = np.zeros(frames * FRAME_SAMPLES, np.float32)
    padded[: len(samples)] = samples
    others = np.setdiff1d(np.arange(frames - _EDGE_FRAMES, WINDOW_FRAMES - _EDGE_FRAMES), sinks)
    standing_in = np.arange(WINDOW_FRAMES)
    for start in range(0, len(others), _RUN_FRAMES):
        run = others[start : start + _RUN_FRAMES]
        standing_in[run] = run[len(run) // 2]
    positions, counts = np.unique(standing_in, return_counts=True)
    rows = np.maximum(np.minimum(positions, frames - _EDGE_FRAMES), positions - WINDOW_FRAMES + frames)
    return Thinned(padded, rows, positions, np.log(counts, dtype=np.float32))
