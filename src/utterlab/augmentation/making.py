"""Running the jobs that write a corpus's audio, so that a second run redoes only what changed."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from utterlab.corpus.audio import SAMPLE_RATE
from utterlab.corpus.synthetic import write_synthetic
from utterlab.files import WORK_FOLDER, digest, replacing, safe_name, write_text
from utterlab.jobs import Workers

Row = dict[str, Any]


@dataclass(frozen=True)
class Made:
    """One clip, or why it was left out."""

    id: str
    text: str
    samples: np.ndarray | None
    facts: Mapping[str, object] = field(default_factory=dict)
    reason: str = ""


@dataclass(frozen=True)
class Job:
    name: str  # no two jobs of a run share it, and no job of another name makes a clip with the same id
    key: str  # of everything that the clips depend on
    fields: Mapping[str, object]  # for the manifest, with the speaker
    make: Callable[[], Iterable[Made]]
    notice: str = ""  # how the speech was synthesised, if it was


def run_jobs(jobs: Sequence[Job], out: Path, workers: Workers, label: str) -> tuple[list[Row], list[Row]]:
    """A row for each clip that was written, and for each that was left out. Clips of other jobs are removed."""
    for receipt in set((out / WORK_FOLDER / "clips").glob("*.json")) - {_receipt(out, job) for job in jobs}:
        _withdraw(out, receipt)
    found = workers.map(partial(_run, out), jobs, label)
    rows = [{**job.fields, **row} for job, own in zip(jobs, found, strict=True) for row in own]
    return [row for row in rows if not row["reason"]], [row for row in rows if row["reason"]]


def _run(out: Path, job: Job) -> list[Row]:
    receipt = _receipt(out, job)
    with suppress(FileNotFoundError):
        done = json.loads(receipt.read_bytes())
        if done["key"] == job.key and all((out / row["file"]).exists() for row in done["rows"] if not row["reason"]):
            return done["rows"]
        _withdraw(out, receipt)
    rows = []
    for made in job.make():
        row = {"id": made.id, "text": made.text, "reason": made.reason, **made.facts}
        if made.samples is not None:
            row["duration"] = len(made.samples) / SAMPLE_RATE
        if made.samples is not None and not made.reason:
            row["file"] = f"{safe_name(str(job.fields['speaker']))}/{safe_name(made.id)}.wav"
            _write(out / str(row["file"]), made, job.notice)
        rows.append(row)
    write_text(receipt, json.dumps({"key": job.key, "rows": rows}))
    return rows


def _write(path: Path, made: Made, notice: str) -> None:
    if notice:
        write_synthetic(path, np.asarray(made.samples), SAMPLE_RATE, notice)
    else:
        with replacing(path) as temporary:
            soundfile.write(temporary, made.samples, SAMPLE_RATE)
    write_text(path.with_suffix(".txt"), made.text + "\n")


def _withdraw(out: Path, receipt: Path) -> None:
    for row in json.loads(receipt.read_bytes())["rows"]:
        if not row["reason"] and (path := out / row["file"]).resolve().is_relative_to(out.resolve()):
            path.unlink(missing_ok=True)
            path.with_suffix(".txt").unlink(missing_ok=True)
    receipt.unlink()


def _receipt(out: Path, job: Job) -> Path:
    return out / WORK_FOLDER / "clips" / f"{digest(job.name)}.json"
