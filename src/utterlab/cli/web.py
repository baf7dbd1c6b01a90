"""`serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import utterlab
from utterlab.cli.options import choice


def serve(
    port: Annotated[int, Option(metavar="N", help="0 takes any free one.")] = 8642,
    data: Annotated[Path | None, choice("DIR", "Where to keep what is saved. [default: your data folder]")] = None,
    llm: Annotated[str | None, choice("URL", "An OpenAI-compatible server to write the patients' replies.")] = None,
    llm_model: Annotated[str | None, choice("NAME", "[default: the first that the server lists]")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Practise, listen and assess in the browser."""
    utterlab.serve(**locals())
