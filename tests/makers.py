"""Small inputs, built on the spot."""

import csv
import shutil
import subprocess
import sys

import av
import numpy as np
import soundfile
import soxr

from utterlab.corpus.audio import load_audio
from utterlab.corpus.textgrid import format_textgrid
from utterlab.corpus.types import Interval

RATE = 16_000


def tone(seconds=1.0, hz=220.0, rate=RATE):
    return (0.3 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def write(path, content):
    """Text, bytes or samples."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        soundfile.write(path, content, RATE)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def clips(root, *names, text="hello there"):
    for name in names:
        write(root / name, tone(0.2))
        if text:
            write((root / name).with_suffix(".txt"), text)
    return root


def textgrid(path, end=10.0, encoding="utf-8", **tiers):
    """Two underscores in a tier's name stand for ` - `."""
    named = {name.replace("__", " - "): [Interval(*row) for row in rows] for name, rows in tiers.items()}
    return write(path, format_textgrid(named, 0.0, end).encode(encoding))


def encode(path, samples, codec, rate=48_000, with_video=False, delay_seconds=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="mono")
        stream.bit_rate = 128_000
        if with_video:
            video = container.add_stream("mpeg4", 1, width=32, height=32)
            pictures = [av.VideoFrame(32, 32, "yuv420p") for _ in range(1 + delay_seconds)]
            container.mux([packet for picture in (*pictures, None) for packet in video.encode(picture)])
        frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE, rate)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = rate, delay_seconds * rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def spoken(folder):
    """(samples, text) of each clip in a speaker's folder."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".flac", ".opus"))
    return [(load_audio(path).samples, path.with_suffix(".txt").read_text("utf-8").strip()) for path in paths]


def join(path, heard, transcribed=None):
    write(path, np.concatenate([samples for samples, _ in heard]))
    write(path.with_suffix(".txt"), " ".join(text for _, text in transcribed or heard))
    return path


def copy_speakers(source, target, *names):
    for name in names:
        shutil.copytree(source / name, target / name, copy_function=shutil.copyfile)
    return target


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_speaker(result):
    return {row["speaker_id"]: row for row in result.rows}


def command(*arguments, **options):
    line = [sys.executable, "-m", "utterlab", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False, **options)
