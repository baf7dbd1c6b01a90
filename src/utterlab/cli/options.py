"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Corpus = Annotated[
    Path,
    Argument(metavar="CORPUS", help="A folder of speaker folders, one speaker's folder, a recording or a manifest."),
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Language = Annotated[
    str | None, Option(metavar="CODE", help="A language code or file, where the corpus names none. [default: en]")
]
Method = Annotated[str, Option(metavar="default|paper", help="'paper' follows Muller et al. (2026).")]
Realign = Annotated[bool, Option("--realign", help="Align anew even where a TextGrid has phones.")]
Transcribe = Annotated[
    bool,
    Option("--transcribe", help="Let Whisper write missing transcripts. Uncorrected, they flatter unclear speech."),
]
Participant = Annotated[str, Option(metavar="NAME", help="The tier or CHAT speaker to measure.", show_default=False)]
Settings = Annotated[Path | None, Option(metavar="FILE", help="Column and label mappings, in place of corpus.toml.")]
KeepColumns = Annotated[
    list[str] | None,
    Option(
        "--keep-column",
        metavar="NAME",
        help="A column of the speakers sheet or manifest to copy into the results, besides the known clinical scales. "
        "Repeat it for several.",
    ),
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes to use. [default: one a core]")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
Consent = Annotated[bool, Option("--consent", help="The speaker has agreed to have their voice cloned.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the model runs.")]
Cloner = Annotated[str, Option(metavar="NAME", help="The built-in cloner, or an installed one.")]
Seed = Annotated[int, Option(metavar="N", help="Another seed gives other random choices.")]


def choice(metavar: str, help_text: str) -> object:
    """An option whose help says what its default is."""
    return Option(metavar=metavar, help=help_text, show_default=False)
