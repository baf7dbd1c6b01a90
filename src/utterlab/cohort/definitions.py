"""Two columns that the released code of Muller et al. (2026) fills with other measures than their paper defines."""

from collections.abc import Collection

import numpy as np
import pandas as pd

DISPUTED = ["boundary_sharpness", "cross_position_cosim"]
_OURS, _RELEASED, _UNKNOWN = "utterlab", "the authors’ released code", "an unknown program"
_ALIKE_WITHIN, _ALIKE_SHARE = 0.03, 0.8


def origins(table: pd.DataFrame, headings: Collection[str]) -> np.ndarray:
    """Whose definitions each row of one table follows."""
    is_ours = table.aligner != ""
    # In the released code both are mean cosines of neighbouring phones, and so nearly equal.
    gaps = (table.boundary_sharpness - table.cross_position_cosim)[~is_ours].abs().dropna()
    is_released = "severity_numeric" in headings or (gaps < _ALIKE_WITHIN).mean() > _ALIKE_SHARE
    return np.array([_RELEASED if is_released else _UNKNOWN, _OURS], object)[is_ours.to_numpy(int)]


def with_one_definition(setups: dict[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Empties both columns in rows of another origin than most of the first setup's; and notes on that."""
    found = [rows.origin[rows[DISPUTED].notna().any(axis=1)] for rows in setups.values()]
    if found[0].empty:
        return setups, []
    kept, notes = found[0].mode().iloc[0], []
    if kept == _RELEASED:
        notes.append(
            f"{' and '.join(DISPUTED)} seem to come from {kept}, where both are the similarity of neighbouring phones. "
            "They cannot be compared with utterlab’s"
        )
    if others := sum(int((origin != kept).sum()) for origin in found):
        setups = {
            name: rows.assign(**{column: rows[column].where(rows.origin == kept) for column in DISPUTED})
            for name, rows in setups.items()
        }
        notes.append(
            f"{' and '.join(DISPUTED)} are taken only from the rows made by {kept}, and not from {others:,} others: "
            "programs define them differently"
        )
    return setups, notes
