"""`speak` and `metrics`."""

from pathlib import Path
from textwrap import shorten
from typing import Annotated

from typer import Argument, Option, echo

import utterlab
from utterlab.cli.options import Corpus, Language, Out, Participant, Seed, Settings, Workers, choice
from utterlab.cli.profiling import show_skipped

_PATIENT = (
    "none, aphavoice, anomic, broca, wernicke, conduction, global, apraxia, flaccid, spastic, ataxic, hypokinetic, "
    "als, or a .toml file. Join several with +. [default: none]"
)
_VOICE = "male, female, any Piper voice, or a file from `voice fit`. [default: male]"
_ACCENT = "mandarin, korean, vietnamese, indian, spanish, arabic, or a .toml file."
_SPEAKERS_SHOWN = 40


def speak(
    text: Annotated[str | None, Argument(metavar="TEXT", help="Plain text, or text with CHAT codes.")] = None,
    *,
    out: Annotated[Path, choice("FILE", "The audio to write; with --text-file, a folder.")],
    text_file: Annotated[Path | None, choice("FILE", "One utterance a line.")] = None,
    patient: Annotated[str, choice("NAME_OR_FILE", _PATIENT)] = "none",
    severity: Annotated[float | None, choice("0..1", "[default: the patient's own]")] = None,
    voice: Annotated[str | None, choice("NAME_OR_PATH", _VOICE)] = None,
    emotion: Annotated[list[str] | None, choice("NAME[:ALPHA]", "happy, sad, angry or surprise.")] = None,
    accent: Annotated[list[str] | None, choice("NAME[:ALPHA]", _ACCENT)] = None,
    shift: Annotated[list[str] | None, choice("FILE[:ALPHA]", "From `voice shift`. Shifts of all kinds add.")] = None,
    pitch: Annotated[float, choice("SEMITONES", "A higher or lower speaker, from -12 to 12.")] = 0.0,
    age: Annotated[float | None, choice("YEARS", "From 18 to 100. [default: the voice's own, taken as 40]")] = None,
    like: Annotated[
        str | None, choice("PROFILES.csv:SPEAKER", "Take rate, pauses and articulation from a profile.")
    ] = None,
    seed: Seed = 0,
    textgrid: Annotated[bool, Option("--textgrid", help="Also write a TextGrid.")] = False,
    chat: Annotated[bool, Option("--chat", help="Also write a CHAT transcript.")] = False,
    workers: Workers = None,
) -> None:
    """Say a text as a simulated patient."""
    result = utterlab.speak(**locals(), progress=True)
    if isinstance(result, list):
        echo(f"{len(result)} synthetic utterances: {out}")
    else:
        echo(shorten(result.spoken, 500, placeholder="..."))
        echo(f"{result.seconds:.1f} s of synthetic speech: {out}")


def metrics(
    corpus: Corpus,
    out: Out,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    workers: Workers = None,
) -> None:
    """Measure rate, pauses, recognition errors and pitch."""
    result = utterlab.metrics(**locals(), progress=True)
    shown = {"words_per_minute": "{:.0f} words a minute", "pause_ratio": "{:.0%} silence", "wer_spoken": "WER {:.0%}"}
    for row in result.speakers[:_SPEAKERS_SHOWN]:
        name = " ".join(str(row[key]) for key in ("speaker_id", "visit", "task") if row[key])
        echo(f"{name}: {', '.join(form.format(row[key]) for key, form in shown.items() if row.get(key) is not None)}")
    show_skipped(result.skipped, result.out)
    echo(f"Tables: {result.out / 'metrics.csv'} and utterances.csv")
