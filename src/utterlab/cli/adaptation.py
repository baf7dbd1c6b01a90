"""`prepare`, `augment`, `adapt`, `transcribe` and `experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

import utterlab
from utterlab.cli.options import (
    Cloner,
    Cluster,
    Consent,
    Corpus,
    Device,
    KeepColumns,
    Language,
    Out,
    Participant,
    Seed,
    Settings,
    Workers,
    choice,
)
from utterlab.cli.profiling import show_skipped

_MODELS = "whisper-tiny, whisper-base, whisper-small, wav2vec2-base-960h, a name on the Hub, or a folder."
_SCORER = "For a CTC model: 'english', or an n-gram model in ARPA format."

Model = Annotated[str, Option(metavar="NAME_OR_PATH", help=_MODELS)]
Scorer = Annotated[str | None, choice("NAME_OR_FILE", _SCORER)]
Steps = Annotated[int | None, choice("N", "Of 30 s of speech each. [default: 100, or three passes if that is more]")]
TextFile = Annotated[Path | None, choice("FILE", "Sentences for the clones to say. [default: generated]")]


def prepare(
    corpus: Corpus,
    out: Out,
    loudness: Annotated[float, Option(metavar="LUFS", help="Of every clip.")] = -23.0,
    high_pass: Annotated[float, Option(metavar="HZ", help="0 turns the filter off.")] = 60.0,
    denoise: Annotated[bool, Option("--denoise", help="Reduce steady background noise.")] = False,
    subsets: Annotated[str, choice("N,N,...", "Draw subsets of these sizes, without repetition.")] = "",
    seed: Seed = 0,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    keep_columns: KeepColumns = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Write a corpus as clean 16 kHz clips with stable ids."""
    result = utterlab.prepare(**locals(), progress=True)
    show_skipped(result.skipped, result.out)
    if result.subsets:
        echo(f"Subsets of {', '.join(str(len(subset)) for subset in result.subsets)} clips: {result.out / 'subsets'}")
    echo(f"{_amount(result.rows)}: {result.out}")


def augment(
    corpus: Corpus,
    out: Out,
    consent: Consent = False,
    recipe: Annotated[str, Option(metavar="NAME", help="styled, paper, speed or specaugment.")] = "styled",
    text_file: TextFile = None,
    sentences: Annotated[int | None, choice("N", "styled: how many. [default: all of --text-file, or 400]")] = None,
    exclude: Annotated[Path | None, choice("CORPUS", "Your test speech: its sentences are never used.")] = None,
    per_reference: Annotated[int, Option(metavar="N", help="paper: transcripts that each clip's voice says.")] = 21,
    gap_percent: Annotated[float, Option(metavar="PERCENT", help="paper: drop a clone this much too long...")] = 50.0,
    gap_seconds: Annotated[float, Option(metavar="SECONDS", help="...if it is also this much too long.")] = 5.0,
    model: Annotated[
        str, Option(metavar="NAME_OR_PATH", help="styled: the recogniser to be hard for.")
    ] = "whisper-base",
    cloner: Cloner = "filter",
    seed: Seed = 0,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Make a corpus of more speech in the same voices."""
    result = utterlab.augment(**locals(), progress=True)
    show_skipped(result.skipped, result.out)
    if result.discarded:
        echo(f"{len(result.discarded)} clips were discarded: see {result.out / 'discarded.csv'}")
    echo(f"{_amount(result.rows)}: {result.out}")


def adapt(
    corpus: Corpus,
    out: Annotated[Path, choice("MODEL", "The folder for the model and its report.")],
    consent: Consent = False,
    no_synthetic: Annotated[bool, Option("--no-synthetic", help="Clone no voice; needs no --consent.")] = False,
    model: Model = "whisper-base",
    text_file: TextFile = None,
    steps: Steps = None,
    dropout: Annotated[float | None, choice("0..0.9", "[default: the model's own]")] = None,
    scorer: Scorer = None,
    cloner: Cloner = "filter",
    seed: Seed = 0,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Make a recogniser understand a speaker or an accent better."""
    result = utterlab.adapt(**locals(), progress=True)
    show_skipped(result.skipped, result.out)
    if result.improved:
        echo(f"WER on held-out sentences fell from {result.base_wer:.1%} to {result.wer:.1%}.")
    else:
        trained = result.summary["trained"]["wer"]
        echo(f"Training did not help: WER {trained:.1%} against {result.base_wer:.1%}. The base model was kept.")
    echo(f"Model: {out}\nReport: {out / 'report.html'}")


def transcribe(
    corpus: Corpus,
    out: Annotated[Path, choice("FILE.csv", "The table to write.")],
    model: Model = "whisper-base",
    language: Annotated[
        str | None, choice("CODE", "Where the corpus names none. [default: en, or the model's]")
    ] = None,
    scorer: Scorer = None,
    settings: Settings = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Write down what a recogniser hears in recordings."""
    result = utterlab.transcribe(**locals(), progress=True)
    for item in result.skipped:
        echo(f"Skipped {item.file}: {item.reason}")
    echo(f"{len(result.rows)} transcribed, {len(result.skipped)} skipped: {out}")


def experiment(
    corpus: Corpus,
    out: Out,
    consent: Consent = False,
    design: Annotated[str, Option(metavar="NAME", help="arms, paper-1 or paper-2.")] = "arms",
    arms: Annotated[str, choice("A,B,...", "Of arms: real, speed, paper, styled, mixed. [default: all]")] = "",
    seeds: Annotated[int, Option(metavar="N", help="Trainings of each arm.")] = 3,
    steps: Steps = None,
    model: Annotated[str | None, choice("NAME_OR_PATH", f"{_MODELS} [default: the design's]")] = None,
    hold_out: Annotated[str, Option(metavar="auto|speakers|sentences", help="What the test part has alone.")] = "auto",
    test_share: Annotated[float | None, choice("0..1", "[default: the design's]")] = None,
    per_reference: Annotated[int | None, choice("N", "Paper clones of each clip. [default: the design's]")] = None,
    text_file: TextFile = None,
    scorer: Annotated[str, Option(metavar="NAME_OR_FILE", help=_SCORER)] = "english",
    cloner: Annotated[list[str] | None, choice("NAME", "The first is trained with; all are on the sheet.")] = None,
    listening: Annotated[bool, Option("--listening", help="Write a blind listening sheet, or score it.")] = False,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Compare ways to train a recogniser, on held-out speech."""
    result = utterlab.experiment(**locals(), progress=True)
    show_skipped(result.skipped, result.out)
    for row in result.arms:
        echo(f"{row['wer']:6.1%} WER  {row['label']}")
    echo(f"Report: {out / 'report.html'}")


def _amount(rows: list[dict]) -> str:
    return f"{len(rows)} clips, {sum(row['duration'] for row in rows) / 60:.1f} minutes"
