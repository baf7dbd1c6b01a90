"""Wording that the notes on how a corpus was read have in common."""

from collections.abc import Sequence

FOLDERS_ADVICE = (
    "If that is wrong, say in corpus.toml what each level of folders is, as in "
    'folders = ["dataset", "speaker", "visit"]; folders = ["speaker"] pools all that is in a speaker\'s folder'
)
_MOST_NAMED = 5


def some(items: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    rest = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + rest
