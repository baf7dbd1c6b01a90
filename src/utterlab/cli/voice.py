"""`voice fit`, `voice shift` and `voice prepare`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option, Typer, echo

import utterlab
from utterlab.cli.options import Cloner, Consent, Corpus, Language, Out, Participant, Settings, Workers, choice
from utterlab.cli.profiling import show_skipped

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Clone a speaker, or learn an emotion or accent.")

_PART = "A corpus, or CORPUS:LABEL for one of its tasks, datasets or speakers: "
_CHANGES_SHOWN = 6


@app.command()
def fit(
    corpus: Corpus,
    out: Annotated[Path, choice("VOICE", "The voice file to write.")],
    consent: Consent = False,
    speaker: Annotated[str | None, choice("NAME", "Whom to clone, where the corpus has several.")] = None,
    base: Annotated[str | None, choice("NAME_OR_PATH", "The Piper voice to start from. [default: by pitch]")] = None,
    cloner: Cloner = "filter",
    sound_changes: Annotated[
        bool, Option("--sound-changes/--no-sound-changes", help="Replace the sounds that the speaker replaces.")
    ] = True,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    workers: Workers = None,
) -> None:
    """Make a voice that sounds and paces like one speaker."""
    result = utterlab.voice_fit(**locals(), progress=True)
    if result.method == "timbre":
        echo(
            f"Cloned timbre and pitch from {result.seconds:.0f} s. "
            "A minute of transcribed English would also give pace and sounds."
        )
    else:
        echo(f"Fine-tuned on {result.seconds:.0f} s: {math.exp(result.habits.log_tempo):.0%} of the base voice's rate.")
        _show_changes(dict(result.habits.sound_changes))
        if blurred := [f"{name} {level:.1f}" for name, level in result.habits.ratings.items() if level >= 0.05]:
            echo(f"Blurred, from 0 to 4: {', '.join(blurred)}")
    heard = f"{result.validation_seconds:.0f} s held out" if result.validation_seconds else "the same speech"
    echo(
        f"Similarity to {heard}: {result.similarity:.2f} (the base voice: {result.base_similarity:.2f}). "
        f"WER {result.wer:.0%}."
    )
    echo(f"Voice: {out}. It is personal data.")


@app.command()
def shift(
    base: Annotated[str, choice("CORPUS", f"{_PART}the usual way of speaking.")],
    target: Annotated[str, choice("CORPUS", f"{_PART}the way to learn.")],
    out: Annotated[Path, choice("FILE", "The shift file to write.")],
    voice: Annotated[list[str] | None, choice("NAME_OR_PATH", "A Piper voice to make it for. [default: both]")] = None,
    language: Language = None,
    settings: Settings = None,
    workers: Workers = None,
) -> None:
    """Learn the difference between two ways of speaking."""
    result = utterlab.voice_shift(**locals(), progress=True)
    if result.same_speakers:
        echo(f"For the same speakers: pitch {result.pitch_semitones:+.1f} semitones, level {result.level_db:+.1f} dB.")
    else:
        echo("The corpora share no speaker, so overall pitch, loudness and timbre are left out.")
    echo(f"Rate: {result.tempo:.0%} of the base's.")
    _show_changes(result.sound_changes)
    echo(f"Shift for {' and '.join(result.voices)}: {out}")


@app.command()
def prepare(
    corpus: Corpus,
    out: Out,
    language: Language = None,
    participant: Participant = "",
    settings: Settings = None,
    workers: Workers = None,
) -> None:
    """Cut a patient's turns from CHAT into cued clips."""
    result = utterlab.voice_prepare(**locals(), progress=True)
    show_skipped(result.skipped, result.out)
    echo(f"{len(result.rows)} clips: {result.out / 'clips.csv'}")


def _show_changes(rules: dict[str, float]) -> None:
    if commonest := sorted(rules.items(), key=lambda rule: -rule[1])[:_CHANGES_SHOWN]:
        echo(f"{len(rules)} sound changes: " + ", ".join(f"{rule} ({chance:.0%})" for rule, chance in commonest))
