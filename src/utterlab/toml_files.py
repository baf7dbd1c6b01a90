"""Reading the TOML files that users write by hand."""

import re
import tomllib
from pathlib import Path
from typing import Any

from utterlab.files import read_text

_HINTS = {
    r"[“”‘’]": "use straight quotes",
    r"= *[0-9]+,[0-9]": "write a decimal point, not a comma",
    r"= *[^\W\d]": "put text in quotes",
    r"^ *```": "delete this line",
}


def read_toml(path: Path) -> dict[str, Any]:
    """Its tables. A `ValueError` shows the line at fault, and for the usual slips how to mend it."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # as in text copied from a web page
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if not (place := re.search(r"at line (\d+)", str(error))):
            raise
        line = text.split("\n")[int(place[1]) - 1]
        hint = next((f"; {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")
        raise ValueError(f"{error}: {line.strip()[:60]}{hint}") from error
