"""Telling the user which files were left out."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from utterlab.corpus.types import Skipped
from utterlab.errors import UtterlabError
from utterlab.files import format_csv


def skipped_csv(skipped: Iterable[Skipped]) -> str:
    return format_csv(["file", "reason"], map(vars, skipped))


def no_result(skipped: Sequence[Skipped], out: Path | None) -> UtterlabError:
    first = f" {skipped[0].file}: {skipped[0].reason}." if skipped else ""
    rest = f" All {len(skipped)} reasons are in {out / 'skipped.csv'}" if out and len(skipped) > 1 else ""
    return UtterlabError(f"no recording could be used.{first}{rest}")
