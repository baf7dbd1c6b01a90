"""Whether a study leads with the adjusted d-primes or the raw ones. No comparison holds both."""

import pandas as pd

from utterlab.profiling.columns import ADJUSTED, TITLES

MEASURE_TITLES = TITLES | {
    adjusted: f"Adjusted {TITLES[raw][0].lower()}{TITLES[raw][1:]}" for raw, adjusted in ADJUSTED.items()
}
_MOST_NEVER_ADJUSTED_SHARE = 0.1
_MOST_NAMED = 30


def leads_with_adjusted(rows: pd.DataFrame, primary: str) -> bool:
    """Poor recordings are no reason to fall back on raw values, which they distort most. Older tables are."""
    if primary in ADJUSTED or not _has_adjusted(rows).any():
        return False
    if primary in ADJUSTED.values():
        return True
    never_adjusted = lacks_adjusted(rows) & (rows.recording_problems == "")
    measured = _has_adjusted(rows) | lacks_adjusted(rows)
    return bool(never_adjusted[measured].mean() <= _MOST_NEVER_ADJUSTED_SHARE)


def adjustment_notes(rows: pd.DataFrame, primary: str, *, is_adjusted: bool) -> list[str]:
    """Who is left out for want of an adjusted value, or why raw values are used in spite of adjusted ones."""
    lacking = rows[lacks_adjusted(rows)]
    if lacking.empty or primary in ADJUSTED:
        return []
    if is_adjusted:
        return [
            f"these have no adjusted value, and are left out wherever d-primes are compared: {_named(lacking, rows)}. "
            "For everyone’s raw values, add --primary composite"
        ]
    if _has_adjusted(rows).any():
        return [
            f"{len(lacking)} of {len(rows)} rows have no adjusted values, as in older tables, so everyone’s raw "
            "d-primes are analysed, which also follow the room and microphone. Profile those recordings again, or "
            "leave them out with --primary composite_adjusted"
        ]
    if (lacking.recording_problems != "").all():
        return [
            "no row has an adjusted value and every recording has a problem, so the raw d-primes that are analysed "
            "may say more of the recordings than of the speakers"
        ]
    return []


def _has_adjusted(rows: pd.DataFrame) -> pd.Series:
    return rows.filter(list(ADJUSTED.values())).notna().any(axis=1)


def lacks_adjusted(rows: pd.DataFrame) -> pd.Series:
    """Whether each row has raw d-primes only."""
    return rows[list(ADJUSTED)].notna().any(axis=1) & ~_has_adjusted(rows)


def _named(lacking: pd.DataFrame, rows: pd.DataFrame) -> str:
    details = ["dataset"] * (rows.dataset.nunique() > 1) + ["visit", "task", "condition", "recording_problems"]
    names = [
        row["speaker"] + (f" ({known})" if (known := ", ".join(filter(None, map(row.get, details)))) else "")
        for row in lacking[:_MOST_NAMED].to_dict("records")
    ]
    more = len(lacking) - len(names)
    return "; ".join(names) + (f"; and {more:,} more, all listed in unadjusted.csv" if more else "")
