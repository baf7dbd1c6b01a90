"""Whether a speaker has changed by more than measurement error."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from utterlab.cohort.comparability import Visit, compared_column, obstacle
from utterlab.cohort.results import Result, need, title
from utterlab.cohort.selection import Cohort
from utterlab.stats.retest import RetestError, about_trends, among_changes

CHANGED, UNCHANGED, NO_VERDICT = "changed", "within error", "no verdict"
_NO_ERROR = "too few repeat visits to estimate the error; see --retest-sd"


@dataclass(frozen=True)
class Course:
    """One speaker's visits in one task, empty ones included."""

    visits: list[Visit]
    measure: str

    @cached_property
    def times(self) -> list[float]:
        """Days since the first visit where all are dated, or else their order."""
        if not self.is_dated:
            return [visit["occasion"] - self.visits[0]["occasion"] for visit in self.visits]
        days = [date.fromisoformat(visit["date"]).toordinal() for visit in self.visits]
        return [day - min(days) for day in days]

    @property
    def is_dated(self) -> bool:
        return all(visit["date"] for visit in self.visits) and len({visit["date"] for visit in self.visits}) > 1

    @cached_property
    def measured(self) -> list[int]:
        return [index for index, visit in enumerate(self.visits) if math.isfinite(visit[self.measure])]

    @cached_property
    def comparable(self) -> list[int]:
        """The last measured visit, after those earlier ones that can be compared with it."""
        return [
            index
            for index in self.measured
            if not obstacle(self.visits[index], self.visits[self.measured[-1]], self.measure)
        ]

    def comparable_values(self) -> tuple[np.ndarray, np.ndarray]:
        visits = [self.visits[index] for index in self.comparable]
        name = compared_column(visits, self.measure)
        return np.array(self.times, float)[self.comparable], np.array([visit[name] for visit in visits])


@lru_cache(maxsize=1)
def courses(cohort: Cohort) -> list[Course]:
    rows = cohort.rows[cohort.rows.groupby("person").occasion.transform("nunique") > 1]
    people = defaultdict(list)
    for visit in rows.to_dict("records"):
        people[visit["person"]].append(visit)
    return [Course(visits, cohort.primary) for person in people.values() for visits in _by_task(person, cohort.primary)]


def _by_task(visits: list[Visit], measure: str) -> Iterator[list[Visit]]:
    """Each task that was done twice; or, where no visit has two, all the visits as they came."""
    if len({visit["occasion"] for visit in visits}) == len(visits):
        yield visits
        return
    tasks = defaultdict(list)
    for visit in visits:
        tasks[visit["task"].casefold(), visit["condition"], visit["language"]].append(visit)
    repeated = [
        task for task in tasks.values() if len(task) > 1 and any(math.isfinite(visit[measure]) for visit in task)
    ]
    yield from repeated or [list({visit["occasion"]: visit for visit in visits}.values())]


def change(cohort: Cohort) -> Result:
    found = courses(cohort)
    need(found, "a speaker with two visits, told apart by a visit or date column")
    error, source = _retest_error(cohort, [course for course in found if len(course.comparable) > 1])
    smallest = error.smallest_change()
    table = pd.DataFrame([_verdict(course, smallest) for course in found])
    counts = table.verdict.value_counts()
    cautions = [
        "Tracking is not clinically validated. A verdict says only that the recordings differ by more than the error, "
        "which happens to one unchanged speaker in twenty; it does not say why."
    ]
    if cohort.rows.snr_db.isna().all():
        cautions.append(
            "The table does not describe the recordings, so a change of room or microphone cannot be ruled out."
        )
    return Result(
        table,
        f"Each speaker’s last measured {title(cohort.primary)} was compared with their earliest comparable one, "
        "at equal token counts. No verdict was given where the task, recording conditions or share of skipped speech "
        "differed."
        + (
            f" The error of a difference between visits (SD {error.sd:.2f}) came from {source}; a change had to exceed "
            f"its 95% limit, {smallest:.2f}, and also the two visits’ own intervals."
            if np.isfinite(smallest)
            else ""
        ),
        ", ".join(f"{name}: {counts.get(name, 0)}" for name in (CHANGED, UNCHANGED, NO_VERDICT)).capitalize() + ".",
        cautions,
        shown=table[:0],
    )


def _retest_error(cohort: Cohort, found: list[Course]) -> tuple[RetestError, str]:
    """The first source that has enough visits, from the most to the least likely to hold no real change."""
    if cohort.options.retest_sd is not None:
        return RetestError(cohort.options.retest_sd, math.inf), "an earlier test-retest study"
    values = [course.comparable_values() for course in found]
    controls = [pair for pair, course in zip(values, found, strict=True) if course.visits[0]["group"] == "control"]
    sources = {
        "the controls’ repeat visits": about_trends(controls, 0),
        "the scatter about each speaker’s own trend": about_trends(values, 1),
        "the spread of all speakers’ changes": among_changes(np.array([y[-1] - y[0] for _, y in values])),
    }
    usable = ((error, source) for source, error in sources.items() if error.smallest_change() > 0)
    return next(usable, (RetestError(np.nan, 0), ""))


def _verdict(course: Course, smallest: float) -> dict:
    measure, visits = course.measure, course.visits
    places = (
        course.comparable if len(course.comparable) > 1 else course.measured if len(course.measured) > 1 else [0, -1]
    )
    a, b = visits[places[0]], visits[places[-1]]
    name = compared_column([a, b], measure)
    # One sitting's error is a floor: a short recording is less sure than the cohort's usual one.
    own = math.hypot(*((v.get(f"{measure}_high", math.nan) - v.get(f"{measure}_low", math.nan)) / 2 for v in (a, b)))
    reason = "fewer than two visits gave a value" if len(course.measured) < 2 else obstacle(a, b, measure)
    reason = reason or ("" if np.isfinite(smallest) else _NO_ERROR)
    limit = math.nan if reason else max(smallest, own)
    return {
        "dataset": a["dataset"],
        "speaker_id": a["speaker"],
        "task": b["task"],
        "condition": b["condition"],
        "visits": len(visits),
        "empty_visits": len(visits) - len(course.measured),
        "from_visit": a["visit"],
        "to_visit": b["visit"],
        "measure": name,
        "from_value": a[name],
        "to_value": b[name],
        "change": b[name] - a[name],
        "smallest_change": limit,
        "verdict": NO_VERDICT if reason else CHANGED if abs(b[name] - a[name]) > limit else UNCHANGED,
        "reason": reason,
    }
