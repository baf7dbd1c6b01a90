"""How much a measure moves between visits when nothing has changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

FEWEST_DEGREES_OF_FREEDOM = 4
_MAD_EFFICIENCY = 0.37


class RetestError(NamedTuple):
    """The standard deviation of a difference between two visits."""

    sd: float
    df: float

    def smallest_change(self) -> float:
        """What an unchanged speaker exceeds one time in twenty."""
        return float(stats.t.ppf(0.975, self.df) * self.sd) if self.df >= FEWEST_DEGREES_OF_FREEDOM else np.nan


def about_trends(courses: Sequence[tuple[np.ndarray, np.ndarray]], degree: int) -> RetestError:
    """From (times, values) courses: the scatter about each one's mean (degree 0) or straight line (degree 1)."""
    squares, df = 0.0, 0
    for times, values in courses:
        if len(values) > degree + 1:
            times, residuals = times - times.mean(), values - values.mean()
            if degree and times.any():
                residuals = residuals - times * (times @ residuals) / (times @ times)
            squares += residuals @ residuals
            df += len(values) - degree - 1
    return RetestError(np.sqrt(2 * squares / df) if df else np.nan, df)


def among_changes(changes: np.ndarray) -> RetestError:
    """The spread of people's changes, taken robustly so that a few real ones do not hide themselves."""
    if len(changes) < 2:
        return RetestError(np.nan, 0)
    sd = stats.median_abs_deviation(changes, scale="normal") * len(changes) / (len(changes) - 0.8)
    return RetestError(float(sd), _MAD_EFFICIENCY * len(changes))
