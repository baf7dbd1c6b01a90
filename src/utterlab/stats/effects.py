"""Effect sizes, and combining or correcting several results."""

from typing import NamedTuple

import numpy as np
from scipy import stats

_SPEARMAN_VARIANCE = 1.06  # of Fisher's z, times n - 3


class Pooled(NamedTuple):
    rho: float
    low: float
    high: float
    p: float
    tau_squared: float
    i_squared: float


def cohens_d(a: np.ndarray, b: np.ndarray) -> float:
    """The first mean minus the second, in pooled standard deviations."""
    a, b = a[np.isfinite(a)], b[np.isfinite(b)]
    if min(len(a), len(b)) < 2:
        return np.nan
    variance = (len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2)
    return float((a.mean() - b.mean()) / np.sqrt(variance)) if variance > 0 else np.nan


def holm(p: np.ndarray) -> np.ndarray:
    """Missing values stay missing, and do not count as tests."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def pool_correlations(rho: np.ndarray, n: np.ndarray) -> Pooled:
    """DerSimonian and Laird's random-effects mean of Spearman correlations, on Fisher's z."""
    z = np.arctanh(np.clip(rho, -0.99, 0.99))
    variances = _SPEARMAN_VARIANCE / (n - 3)
    weights = 1 / variances
    q = weights @ (z - np.average(z, weights=weights)) ** 2
    excess = max(q - (len(z) - 1), 0)
    tau_squared = excess / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (variances + tau_squared)
    mean, error = np.average(z, weights=weights), weights.sum() ** -0.5
    centre, low, high = np.tanh(mean + stats.norm.ppf([0.5, 0.025, 0.975]) * error)
    return Pooled(centre, low, high, 2 * stats.norm.sf(abs(mean) / error), tau_squared, excess and excess / q)


def cosines(a: np.ndarray, b: np.ndarray, *, centred: bool = False) -> np.ndarray:
    """Along the last axis, over the places that both have. Centred, it is Pearson's correlation."""
    both = np.isfinite(a) & np.isfinite(b)
    count = both.sum(axis=-1)
    a, b = np.where(both, a, 0), np.where(both, b, 0)
    if centred:
        a, b = ((x - (x.sum(axis=-1) / np.maximum(count, 1))[..., None]) * both for x in (a, b))
    norms = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return (a * b).sum(axis=-1) / np.where((norms > 1e-12) & (count >= 3), norms, np.nan)


def permutation_p(observed: float, null: np.ndarray) -> float:
    """How often chance gives as much or more."""
    null = null[np.isfinite(null)]
    return (
        float((1 + (null >= observed - 1e-12).sum()) / (1 + len(null)))
        if len(null) and np.isfinite(observed)
        else np.nan
    )
