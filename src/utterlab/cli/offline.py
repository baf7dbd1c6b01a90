"""`download`."""

from pathlib import Path
from typing import Annotated

from typer import echo

import utterlab
from utterlab.cli.options import choice


def download(
    out: Annotated[Path | None, choice("DIR", "Also copy them here, to carry to other computers.")] = None,
    source: Annotated[Path | None, choice("DIR", "Take them from such a copy, with no network.")] = None,
) -> None:
    """Fetch all default models, for working offline."""
    echo(f"The models are in {utterlab.download(**locals())}")
