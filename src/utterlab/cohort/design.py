"""The terms of the linear models, and fitting them to every measure."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from utterlab.cohort.numbers import NotANumberError, to_numbers
from utterlab.cohort.results import column, need, title, with_holm
from utterlab.cohort.selection import Cohort
from utterlab.cohort.visits import by_stage
from utterlab.corpus.table import is_missing, parse_number
from utterlab.errors import UtterlabError
from utterlab.stats.linear import Coefficients, fit_linear
from utterlab.stats.ranks import FEWEST_TO_CORRELATE

Terms = dict[str, np.ndarray]

_MOST_NAMED_VISITS = 6
_MOST_CATEGORIES = 50
_LEAST_KNOWN_SHARE = 0.8


def indicators(labels: pd.Series, levels: Sequence[str] | None = None, name: str = "") -> Terms:
    """A column for each level after the first."""
    first, *rest = (sorted(labels.dropna().unique()) if levels is None else levels) or [""]
    return {
        f"{name} {level} against {first or 'none'}" if name else title(level): np.where(
            labels.isna(), np.nan, labels == level
        )
        for level in rest
    }


def covariates(cohort: Cohort, rows: pd.DataFrame) -> dict[str, Terms]:
    """Those that the user named; by default age and sex, where most speakers have them."""
    # Age at each visit would be the passing of time under another name.
    usual = {"age": rows.age.groupby(rows.person).transform("first"), "sex": rows.sex.mask(rows.sex == "")}
    named = {
        name: usual[name.lower()] if name.lower() in usual else _covariate(rows, name)
        for name in cohort.options.covariates
    }
    chosen = named or {name: values for name, values in usual.items() if values.notna().mean() >= _LEAST_KNOWN_SHARE}
    return {
        name: {name: (values - values.mean()).to_numpy()} if values.dtype == float else indicators(values, name=name)
        for name, values in chosen.items()
        if values.nunique() > 1
    }


def _covariate(rows: pd.DataFrame, name: str) -> pd.Series:
    cells = rows[f"covariate:{name}"]
    try:
        return pd.Series(to_numbers(cells.tolist()), rows.index)
    except NotANumberError as error:
        labels = cells.mask(cells.map(is_missing)).str.casefold()
        if labels.nunique() > _MOST_CATEGORIES or labels.dropna().map(parse_number).notna().mean() > 0.5:
            where, cell = rows.place.iloc[error.index], cells.iloc[error.index]
            raise UtterlabError(
                f"{where}: '{cell}' under {name} is not a number. A covariate is all numbers, or a few labels"
            ) from error
        return labels


def time_terms(rows: pd.DataFrame) -> Terms:
    """What varies within speakers: named visits or else time, and conditions and tasks."""

    def varies(values: pd.Series) -> bool:
        return bool((values.groupby(rows.person).nunique() > 1).any())

    terms: Terms = {}
    nth_visit = rows.occasion - rows.occasion.groupby(rows.person).transform("min")
    visits = nth_visit.groupby(rows.visit).mean().sort_values(kind="stable").index.tolist()
    if varies(rows.visit) and len(visits) <= _MOST_NAMED_VISITS and not rows.visit.equals(rows.date):
        terms |= indicators(rows.visit, visits, "visit")
    elif varies(rows.occasion) and (rows.date != "").all():
        dates = pd.to_datetime(rows.date)
        terms["each year"] = (dates - dates.groupby(rows.person).transform("min")).dt.days.to_numpy() / 365.25
    elif varies(rows.occasion):
        terms["each visit"] = nth_visit.to_numpy(float)
    for name in ("condition", "task"):
        if varies(labels := rows[name].str.casefold()):
            levels = by_stage(labels.dropna().unique()) if name == "condition" else list(labels.value_counts().index)
            terms |= indicators(labels, levels[:_MOST_CATEGORIES], name)
    return terms


def effects(cohort: Cohort, rows: pd.DataFrame, terms: Terms, others: Mapping[str, Terms]) -> pd.DataFrame:
    """Each term's coefficient for each measure, within datasets where the data allow that."""
    corpora = {name: found for name in ("dataset", "language") if (found := indicators(rows[name], name=name))}
    found_rows = []
    for measure in cohort.measures:
        pending = dict(enumerate(terms))
        for adjusting in ({**others, **corpora}, others)[: 1 + bool(corpora)]:
            if not pending or (fitted := _fit(rows, measure, terms, adjusting)) is None:
                continue
            coefficients, counts = fitted
            for index in [index for index in pending if np.isfinite(coefficients.estimate[index])]:
                values = {name: array[index] for name, array in coefficients._asdict().items()}
                found_rows.append(
                    {
                        "feature": measure,
                        "term": pending.pop(index),
                        **values,
                        **counts,
                        "adjusted_for": ", ".join(adjusting),
                    }
                )
    need(found_rows, "more measured speakers than the model has terms, and groups that covariates do not fully explain")
    return with_holm(pd.DataFrame(found_rows), "measure", within="term")


def _fit(
    rows: pd.DataFrame, measure: str, terms: Terms, others: Mapping[str, Terms]
) -> tuple[Coefficients, dict] | None:
    columns = [*terms.values(), *(values for group in others.values() for values in group.values()), np.ones(len(rows))]
    design, y = np.column_stack(columns), column(rows, measure)
    kept = np.isfinite(y) & np.isfinite(design).all(axis=1)
    people = rows.person.to_numpy()[kept]
    if (speakers := len(np.unique(people))) < FEWEST_TO_CORRELATE or not np.ptp(y[kept]):
        return None
    fitted = fit_linear(y[kept], design[kept], people, own_courses=has_long_courses(rows))
    return fitted, {"n": speakers} | ({"rows": len(people)} if rows.person.duplicated().any() else {})


def has_long_courses(rows: pd.DataFrame) -> bool:
    """Whether anyone has three visits. With two, a slope of one's own cannot be told from noise."""
    return bool(rows.groupby("person").occasion.nunique().max() > 2)
