"""What is kept of each utterance under `--out`, so that a run resumes and redoes only what changed."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from utterlab.corpus.types import Alignment, Interval, Utterance
from utterlab.encoding.encoder import GRAPH_VERSION
from utterlab.files import WORK_FOLDER, digest, replacing, safe_name, write_text
from utterlab.measure.acoustics import Acoustics
from utterlab.profiling.method import Embedding

FORMAT_VERSION = 2  # raise it when the aligner or these files change; older ones are then made again
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Record:
    """An utterance once aligned, or the reason why it could not be."""

    key: str  # of everything that it was made from
    problem: str = ""
    blames_transcript: bool = False
    alignment: Alignment = Alignment((), ())  # noqa: RUF009 (frozen)
    acoustics: Acoustics | None = None
    extent: tuple[float, float] = (0.0, 0.0)
    expected_phones: int = 0  # in the transcript, whether or not they were found
    aligner: str = ""
    transcript: str = "given"
    text: str = ""  # if Whisper wrote it
    turns: dict[str, list[Interval]] = field(default_factory=dict)
    fingerprint: str = ""


@dataclass(frozen=True)
class Store:
    out: Path

    def load_record(self, utterance: Utterance) -> Record | None:
        try:
            data = json.loads(self._path(utterance, "json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if data.pop("version") != FORMAT_VERSION:
            return None
        data["alignment"] = Alignment(*(tuple(Interval(*row) for row in tier) for tier in data["alignment"]))
        data["acoustics"] = data["acoustics"] and Acoustics(**data["acoustics"])
        data["turns"] = {name: [Interval(*row) for row in tier] for name, tier in data["turns"].items()}
        return Record(**data)

    def save_record(self, utterance: Utterance, record: Record) -> None:
        data = vars(record) | {
            "version": FORMAT_VERSION,
            "alignment": list(vars(record.alignment).values()),
            "acoustics": record.acoustics and vars(record.acoustics),
        }
        write_text(self._path(utterance, "json"), json.dumps(data))

    def has_array(self, utterance: Utterance, record: Record, embedding: Embedding) -> bool:
        try:
            with safe_open(self._array_path(utterance, embedding), "numpy") as file:
                return file.metadata()["key"] == record.key
        except (FileNotFoundError, SafetensorError):
            return False

    def load_array(self, utterance: Utterance, embedding: Embedding) -> np.ndarray:
        with safe_open(self._array_path(utterance, embedding), "numpy") as file:
            return file.get_tensor("values").astype(np.float32)

    def save_array(self, utterance: Utterance, record: Record, embedding: Embedding, values: np.ndarray) -> None:
        about = {"key": record.key, "version": str(FORMAT_VERSION), "backbone": embedding.backbone.name}
        with replacing(self._array_path(utterance, embedding)) as temporary:
            temporary.write_bytes(save({"values": values.astype(np.float16)}, about))

    def _array_path(self, utterance: Utterance, embedding: Embedding) -> Path:
        return self._path(utterance, f"{digest(embedding, GRAPH_VERSION)}.safetensors")

    def _path(self, utterance: Utterance, suffix: str) -> Path:
        name = digest(utterance.sitting.speaker, utterance.id)
        return self.out / WORK_FOLDER / name[:2] / f"{name}.{suffix}"

    def public_path(self, folder: str, utterance: Utterance, suffix: str) -> Path:
        return self.out / folder / safe_name(utterance.sitting.speaker) / (safe_name(utterance.id) + suffix)

    def publish(self, path: Path, text: str) -> None:
        """Write a file that the user may edit, unless they have."""
        if not self.is_edited(path) and not (path.exists() and path.read_bytes() == text.encode()):
            self._write(path, text)

    def renew(self, name: str, text: str) -> None:
        """Write a result that must be up to date. If the user has edited it, theirs gets another name."""
        path = self.out / name
        if self.is_edited(path) and path.read_bytes() != text.encode():
            aside = path.replace(path.with_stem(f"{path.stem}-edited-{digest(path.read_bytes())[:6]}"))
            _log.warning("%s was edited or is not from this command; it is kept as %s", path, aside.name)
        self._write(path, text)

    def _write(self, path: Path, text: str) -> None:
        receipt = self._receipt(path, text.encode())
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
        write_text(path, text)

    def is_edited(self, path: Path) -> bool:
        return path.exists() and not self._receipt(path, path.read_bytes()).exists()

    def withdraw_all_but(self, current: Iterable[Path], folders: Iterable[str]) -> None:
        """Delete what an earlier run published and this one did not, unless the user has edited it."""
        published = {path for folder in folders for path in (self.out / folder).rglob("*.*") if path.is_file()}
        for path in published.difference(current):
            if not self.is_edited(path):
                path.unlink()

    def _receipt(self, path: Path, content: bytes) -> Path:
        name = digest(path.relative_to(self.out).as_posix().casefold(), content)
        return self.out / WORK_FOLDER / name[:2] / name
