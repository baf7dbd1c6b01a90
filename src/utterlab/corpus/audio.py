"""The one audio loader: any format in, 16 kHz mono at a fixed level out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import soxr

from utterlab.corpus.decoding import decode, refuse_if_too_long
from utterlab.corpus.types import Interval, Utterance
from utterlab.errors import SilentAudioError, UnusableFileError

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".au", ".caf", ".w64", ".mp3", ".ogg", ".oga", ".opus"}
    | {".m4a", ".aac", ".wma", ".amr", ".wv", ".mp2"}
    | {".3gp", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".wmv"}
)

SHORTEST_SECONDS = 0.1
_PEAK = 0.5
_SILENT_PEAK = 1e-4  # three steps of 16-bit audio
_FULL_SCALE = 0.985


@dataclass(frozen=True)
class Audio:
    samples: np.ndarray
    start: float = 0.0  # of the first sample, in seconds from the start of the file
    clipped_seconds: float = 0.0
    gain: float = 1.0  # that brought the file to this level
    channel: int | None = None  # of a file that has several

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE

    def index(self, seconds: float) -> int:
        return min(max(round((seconds - self.start) * SAMPLE_RATE), 0), len(self.samples))

    def between(self, start: float, end: float) -> np.ndarray:
        return self.samples[self.index(start) : self.index(end)]


def load_audio(path: Path, start: float = 0.0, end: float | None = None, channel: int | None = None) -> Audio:
    """Decode a file, or a stretch of it. Unless a channel is named, the loudest is kept."""
    return load_channels(path, start, end).audio(channel)


@dataclass(frozen=True)
class Channels:
    """Every channel of a stretch of a file, at 16 kHz and its own level."""

    blocks: list[np.ndarray]  # each [sample, channel]
    start: float
    clipped_seconds: np.ndarray

    @cached_property
    def energies(self) -> np.ndarray:
        return np.sum([np.einsum("tc,tc->c", block, block) for block in self.blocks], axis=0)

    @property
    def loudest(self) -> int:
        return int(self.energies.argmax())

    def audio(self, channel: int | None = None) -> Audio:
        """One channel, the loudest by default. Averaging would cancel speech that is out of phase, and add hiss."""
        channel = self.loudest if channel is None else channel
        if channel >= len(self.energies):
            raise UnusableFileError(f"channel {channel + 1} is wanted, but the audio has only {len(self.energies)}")
        samples = np.concatenate([block[:, channel] for block in self.blocks])
        samples -= samples.mean()
        peak = max(samples.max(), -samples.min())
        if not np.isfinite(peak):
            raise UnusableFileError("the audio is damaged: it holds values that are not numbers")
        if peak < _SILENT_PEAK:
            raise SilentAudioError("the audio is silent")
        samples *= _PEAK / peak
        named = channel if len(self.energies) > 1 else None
        return Audio(samples, self.start, float(self.clipped_seconds[channel]), float(_PEAK / peak), named)


def load_channels(path: Path, start: float = 0.0, end: float | None = None) -> Channels:
    """Decode a file, or a stretch of it. A video's sound may begin after `start`."""
    resampler, blocks, clipped, seconds = None, [], 0.0, 0.0
    for samples, rate, time in decode(path, start, end):
        seconds += len(samples) / rate
        refuse_if_too_long(seconds)
        if resampler is None:
            resampler, start = soxr.ResampleStream(rate, SAMPLE_RATE, samples.shape[1]), time
        clipped += np.count_nonzero(np.abs(samples) >= _FULL_SCALE, axis=0) / rate
        blocks.append(samples if rate == SAMPLE_RATE else resampler.resample_chunk(samples))
    if resampler is None:
        raise UnusableFileError(f"the file has no audio at {start:g} s" if start else "the audio is empty")
    blocks.append(resampler.resample_chunk(blocks[-1][:0], last=True))
    if seconds < SHORTEST_SECONDS:
        raise UnusableFileError(f"the audio is only {seconds * 1000:.0f} ms long")
    return Channels(blocks, start, np.asarray(clipped))


def load_speech(utterance: Utterance) -> Audio:
    """Where the speaker's turns are known, only those, one after another."""
    audio = load_audio(utterance.audio, utterance.start, utterance.end, utterance.channel)
    return within_turns(audio, utterance.turns)


def within_turns(audio: Audio, turns: Sequence[Interval]) -> Audio:
    """The turns one after another; all of the audio if there are none."""
    parts = [audio.between(turn.start, turn.end) for turn in turns]
    if parts and sum(map(len, parts)) < SHORTEST_SECONDS * SAMPLE_RATE:
        raise UnusableFileError("the speaker's turns lie outside the recording")
    return replace(audio, samples=np.concatenate(parts)) if parts else audio


def is_audible(samples: np.ndarray) -> bool:
    """Whether `load_audio` would take them."""
    return bool(np.ptp(samples) >= 2 * _SILENT_PEAK)


def levelled(samples: np.ndarray) -> np.ndarray:
    """At the level that `load_audio` gives."""
    return samples * np.float32(_PEAK / max(np.abs(samples).max(), _SILENT_PEAK))


def fingerprint(path: Path) -> str:
    """Identifies a recording by its content, whatever it is called, without reading all of a long one."""
    with path.open("rb") as file:
        return hashlib.blake2b(file.read(1 << 18) + b"%d" % path.stat().st_size, digest_size=8).hexdigest()
