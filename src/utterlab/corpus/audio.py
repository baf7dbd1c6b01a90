"""The one audio loader: any format in, 16 kHz mono at a fixed level out."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from utterlab.corpus.types import Utterance
from utterlab.errors import SilentAudioError, UnusableFileError

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".au", ".caf", ".w64", ".mp3", ".ogg", ".oga", ".opus"}
    | {".m4a", ".aac", ".wma", ".amr", ".3gp", ".mp4", ".mov", ".mkv", ".webm"}
)
# soundfile reads these several times faster than FFmpeg does. A suffix may lie, so a file's first bytes decide.
_SOUNDFILE_MARKS = (b"RIFF", b"RF64", b"fLaC", b"FORM", b"NIST")
_STREAMED_WAV_BYTES = 0x7FFF0000  # a recorder that cannot seek claims about 2 or 4 GB

LONGEST_SECONDS = 3 * 3600
SHORTEST_SECONDS = 0.1
_PEAK = 0.5
_SILENT_PEAK = 1e-4  # three steps of 16-bit audio
_BLOCK_SAMPLES = 1 << 20
_SEEK_MARGIN_SECONDS = 0.5  # lossy decoders need a run-up
_FULL_SCALE = 0.985


@dataclass(frozen=True)
class Audio:
    samples: np.ndarray
    start: float = 0.0  # of the first sample, in seconds from the start of the file
    clipped_seconds: float = 0.0
    gain: float = 1.0  # that brought the file to this level

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE

    def index(self, seconds: float) -> int:
        return min(max(round((seconds - self.start) * SAMPLE_RATE), 0), len(self.samples))

    def between(self, start: float, end: float) -> np.ndarray:
        return self.samples[self.index(start) : self.index(end)]


def load_audio(path: Path, start: float = 0.0, end: float | None = None, channel: int | None = None) -> Audio:
    """Decode a file, or a stretch of it. Unless a channel is named, the loudest is kept."""
    with path.open("rb") as file:
        read = _soundfile_blocks if file.read(4) in _SOUNDFILE_MARKS else _ffmpeg_blocks
    resampler, parts, clipped, seconds = None, [], 0.0, 0.0
    for block, rate in read(path, start, end):
        seconds += len(block) / rate
        _refuse_if_too_long(seconds)
        resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, block.shape[1])
        clipped += np.count_nonzero(np.abs(block) >= _FULL_SCALE, axis=0) / rate
        parts.append(block if rate == SAMPLE_RATE else resampler.resample_chunk(block))
    if resampler is None:
        raise UnusableFileError(f"the audio ends before {start:g} s" if start else "the audio is empty")
    parts.append(resampler.resample_chunk(parts[-1][:0], last=True))
    if seconds < SHORTEST_SECONDS:
        raise UnusableFileError(f"the audio is only {seconds * 1000:.0f} ms long")

    # Averaging channels would cancel speech that is out of phase, and add a dead channel's hiss.
    energies = np.sum([np.einsum("tc,tc->c", part, part) for part in parts], axis=0)
    channel = int(energies.argmax()) if channel is None else channel
    if channel >= len(energies):
        raise UnusableFileError(f"the audio has no channel {channel}")
    samples = np.concatenate([part[:, channel] for part in parts])
    del parts
    samples -= samples.mean()
    peak = max(samples.max(), -samples.min())
    if not np.isfinite(peak):
        raise UnusableFileError("the audio is damaged: it holds values that are not numbers")
    if peak < _SILENT_PEAK:
        raise SilentAudioError("the audio is silent")
    samples *= _PEAK / peak
    return Audio(samples, start, float(np.asarray(clipped)[channel]), float(_PEAK / peak))


def load_speech(utterance: Utterance) -> Audio:
    """Where the speaker's turns are known, only those, one after another."""
    audio = load_audio(utterance.audio, utterance.start, utterance.end, utterance.channel)
    parts = [audio.between(turn.start, turn.end) for turn in utterance.turns]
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


def _refuse_if_too_long(seconds: float) -> None:
    if seconds > LONGEST_SECONDS:
        raise UnusableFileError(f"the audio is over {LONGEST_SECONDS // 3600} hours long; split it")


def _refuse_if_cut_short(header_log: str) -> None:
    sizes = re.search(r"data : (\d+) \(should be (\d+)\)", header_log)
    if sizes and int(sizes[2]) / 0.99 < int(sizes[1]) < _STREAMED_WAV_BYTES:
        raise UnusableFileError("the audio is cut short: the file is smaller than its header says; copy it again")


def _soundfile_blocks(path: Path, start: float, end: float | None) -> Iterator[tuple[np.ndarray, int]]:
    try:
        with soundfile.SoundFile(path) as file:
            _refuse_if_cut_short(file.extra_info)
            rate = file.samplerate
            first = min(round(start * rate), file.frames)
            count = (file.frames if end is None else min(round(end * rate), file.frames)) - first
            _refuse_if_too_long(count / rate)
            file.seek(first)
            for block in file.blocks(_BLOCK_SAMPLES, frames=max(count, 0), dtype="float32", always_2d=True):
                yield block, rate
    except soundfile.LibsndfileError as error:
        raise UnusableFileError(f"the audio cannot be read: {error.error_string.rstrip('.')}") from error


def _ffmpeg_blocks(path: Path, start: float, end: float | None) -> Iterator[tuple[np.ndarray, int]]:
    import av

    try:
        # A playlist under another name must not make FFmpeg open other files or hosts.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise UnusableFileError("the file has no audio track")
            stream = container.streams.audio[0]
            if end is None and stream.duration and stream.time_base:
                _refuse_if_too_long(float(stream.duration * stream.time_base) - start)
            origin = float((stream.start_time or 0) * (stream.time_base or 0))
            if start > _SEEK_MARGIN_SECONDS:
                container.seek(int((origin + start - _SEEK_MARGIN_SECONDS) * av.time_base))
            convert = av.AudioResampler(format="fltp", frame_size=_BLOCK_SAMPLES // 16)
            position = None
            for frame in (
                out for decoded in _then_flush(container.decode(stream)) for out in convert.resample(decoded)
            ):
                rate = frame.sample_rate
                if position is None:
                    position = round(((frame.time or 0) - origin) * rate) if start > _SEEK_MARGIN_SECONDS else 0
                first = max(round(start * rate) - position, 0)
                last = None if end is None else round(end * rate) - position
                if last is not None and last <= 0:
                    return
                position += frame.samples
                if len(block := np.ascontiguousarray(frame.to_ndarray().T[first:last])):
                    yield block, rate
    except av.FFmpegError as error:
        raise UnusableFileError(f"the audio cannot be read: {error.strerror}") from error


def _then_flush(frames: Iterator) -> Iterator:
    yield from frames
    yield None
