"""The command line: parse, call one library function, show the result."""

import errno
import io
import logging
import sys
from typing import Annotated

import typer

from utterlab.cli import adaptation, cohort, offline, profiling, simulation, voice, web
from utterlab.errors import UsageError, UtterlabError
from utterlab.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_MEASURING = (profiling.demo, profiling.profile, profiling.align, profiling.reference, cohort.study)
_ADAPTING = (adaptation.prepare, adaptation.augment, adaptation.adapt, adaptation.transcribe, adaptation.experiment)
for command in (*_MEASURING, simulation.speak, simulation.metrics, web.serve, *_ADAPTING, offline.download):
    app.command()(command)
app.add_typer(voice.app, name="voice")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"utterlab {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Measure, simulate and recognise disordered speech. For research and teaching: it does not diagnose."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(("Note: " if record.levelno >= logging.WARNING else "") + record.getMessage(), err=True)


def main() -> None:
    # On Windows, output sent to a file has a code page that lacks most of the IPA.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    log = logging.getLogger("utterlab")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    try:
        app(prog_name="utterlab")
    except UtterlabError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            _fail("the disk is full. Free some space and run the same command; it resumes where it stopped", 1)
        _fail(f"cannot use {error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except SystemExit as stop:
        if stop.code == 130:
            typer.echo("Stopped. Run the same command to resume.", err=True)
        raise


def _fail(message: str, status: int) -> None:
    typer.echo(f"Error: {message}", err=True)
    sys.exit(status)
