"""Commands in Kaldi and lhotse files. None is ever run; one that only decodes a file is read for the file's name."""

import re
import shlex
from pathlib import PurePosixPath

# For each program, its options that take a value, and those that do not. None of them moves or cuts the sound.
_OPTIONS = {
    "cat": ("", ""),
    "flac": ("", "-[cds]+|--decode|--stdout|--silent|--totally-silent"),
    "sph2pipe": ("-f|-c", "-[pua]"),
    "sox": ("-t|-r|-b|-e|-c|remix|rate|channels", r"-[GDRq]|-V\d?"),
    "ffmpeg": ("-f|-ar|-ac|-acodec|-c:a|-v|-loglevel|-threads|-map_channel", "-i|-y|-vn|-nostdin|-hide_banner"),
}
_PIPES = ("-", "pipe:", "pipe:0", "pipe:1", "/dev/stdout")


def decoded_file(command: str) -> tuple[str, int | None] | None:
    """The file that a command decodes, and any channel that it picks; None if it does anything else."""
    files, channel = [], None
    for stage in command.strip().removesuffix("|").split("|"):
        try:
            program, *words = shlex.split(stage.replace("\\", "/"))
            with_value, alone = _OPTIONS[name := PurePosixPath(program).name.removesuffix(".exe")]
            while words:
                if re.fullmatch(with_value, word := words.pop(0)):
                    picked = _picked_channel(name, word, words.pop(0))
                    channel = picked if channel is None else channel
                elif word not in _PIPES and not re.fullmatch(alone, word):
                    files.append(word)
        except (ValueError, KeyError, IndexError):
            return None
    return (files[0], channel) if len(files) == 1 else None


def _picked_channel(program: str, option: str, value: str) -> int | None:
    if option == "-map_channel":
        return int(value.rpartition(".")[2])
    if (program, option) in (("sph2pipe", "-c"), ("sox", "remix")) and value.isdecimal() and int(value):
        return int(value) - 1
    return None
