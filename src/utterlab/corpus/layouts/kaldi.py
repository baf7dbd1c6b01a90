"""A Kaldi data directory."""

import re
from dataclasses import replace
from pathlib import Path

from utterlab.corpus.layouts.source import Source, seconds
from utterlab.corpus.types import Entry
from utterlab.errors import UtterlabError
from utterlab.files import LARGEST_TABLE_MB, read_text

# Commands in wav.scp are never run. These only decode a file, which the audio loader does itself.
_PLAIN_DECODING = re.compile(r"\S*(?:flac(?: -[cds]+)+|sph2pipe -f wav|sox) (\S+)(?: -t wav -)? ?\|")


def read(source: Source) -> list[Entry] | None:
    if not (source.root / "wav.scp").is_file() or source.path not in (source.root, source.root / "wav.scp"):
        return None
    recordings, texts, speakers, segments, sexes = (
        _read_map(source.root / name) for name in ("wav.scp", "text", "utt2spk", "segments", "spk2gender")
    )
    entries = []
    for name in segments or recordings:
        recording, *times = segments.get(name, name).split() or [""]
        written = recordings.get(recording, "")
        audio = source.locate(decoded[1] if (decoded := _PLAIN_DECODING.fullmatch(written)) else written)
        speaker = speakers.get(name, recording)
        entry = Entry(audio, source.name(audio), speaker, texts.get(name), name, fields={"sex": sexes.get(speaker, "")})
        if not written or (written.endswith("|") and not decoded):
            cause = "gives a command, which utterlab never runs" if written else f"does not list {recording}"
            entry = replace(entry, file=name, problem=f"wav.scp {cause}")
        elif segments:
            try:
                start, end = (None if time == "-1" else seconds(time) for time in times[:2])
            except ValueError as error:
                raise UtterlabError(f"segments, {name}: expected a recording, a start and an end") from error
            entry = replace(entry, start=start or 0.0, end=end)
        entries.append(entry)
    return entries


def _read_map(path: Path) -> dict[str, str]:
    lines = (
        (line.split(maxsplit=1) for line in read_text(path, largest_mb=LARGEST_TABLE_MB).split("\n"))
        if path.is_file()
        else ()
    )
    return {parts[0]: "".join(parts[1:]).strip() for parts in lines if parts}
