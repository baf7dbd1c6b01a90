"""The five figures of Muller et al. (2026), and ours for outcomes and change. None where the data cannot fill one."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from utterlab.cohort.analyses.change import CHANGED, NO_VERDICT, UNCHANGED, courses
from utterlab.cohort.analyses.outcomes import MAIN_MEASURES
from utterlab.cohort.results import title
from utterlab.cohort.selection import HEALTHY, Cohort
from utterlab.corpus.settings import SEVERITIES
from utterlab.report.figures import COLOURS, GREY, INK, PALE, series_style
from utterlab.stats.ranks import FEWEST_IN_A_GROUP

_WIDTH_INCHES = 7.2  # two columns of a journal
_MOST_IN_PAIRS = 5
_MOST_SERIES = 12


def _short(feature: str) -> str:
    return title(feature.removesuffix("_adjusted")).removesuffix(" d′").removesuffix(" vowels").replace("Lip r", "R")


def _heat_map(cells: pd.DataFrame, colours: str, limits: tuple[float, float], label: str) -> Figure:
    figure = Figure((min(3.2 + 0.85 * cells.shape[1], 12), 1.0 + 0.33 * len(cells)))
    axes = figure.subplots()
    scale = colormaps[colours].with_extremes(bad=PALE)
    mesh = axes.pcolormesh(cells.to_numpy(float), cmap=scale, vmin=limits[0], vmax=limits[1], edgecolors="white", lw=1)
    for (row, place), value in np.ndenumerate(cells.to_numpy(float)):
        is_dark = np.isfinite(value) and np.dot(mesh.to_rgba(np.array(value))[:3], [0.3, 0.59, 0.11]) < 0.55
        text = f"{value:.2f}".replace("-", "−") if np.isfinite(value) else "–"
        axes.text(
            place + 0.5, row + 0.5, text, ha="center", va="center", color="white" if is_dark else INK, in_layout=False
        )
    axes.set_xticks(np.arange(cells.shape[1]) + 0.5, cells.columns, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(cells)) + 0.5, cells.index)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label=label, shrink=0.8).outline.set_visible(False)
    return figure


def _panels(count: int, per_row: int, height: float) -> tuple[Figure, list[Any]]:
    columns = min(count, per_row)
    rows = -(-count // columns)
    figure = Figure((max(_WIDTH_INCHES * columns / per_row, 4), rows * height))
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def deviation(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    features = [name for name in map(cohort.leading, MAIN_MEASURES) if name in cohort.measures]
    pairs = table[(table["first"] == HEALTHY) & table.feature.isin(features)]
    if pairs.d.isna().all():
        return None
    cells = -pairs.pivot(index="feature", columns="second", values="d").reindex(
        features, columns=cohort.aetiologies[1:]
    )
    reach = max(np.nanmax(cells.abs()), 1)
    return _heat_map(
        cells.rename(index=title, columns=title), "RdBu", (-reach, reach), "Cohen’s d from healthy speakers"
    )


def pairs_of_profiles(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    ratios = table.set_index("aetiology").filter(cohort.dprimes).dropna(how="all").dropna(axis=1)
    ratios = ratios[:_MOST_IN_PAIRS].clip(lower=0)
    if ratios.shape[1] < 3 or ratios.empty:
        return None
    pairs: list[tuple[int, ...]] = [*combinations(range(len(ratios)), 2)] or [(0,)]
    figure, panels = _panels(len(pairs), 3, 2.2 if len(pairs) > 1 else 3.6)
    spokes = np.exp(1j * (np.pi / 2 - np.linspace(0, 2 * np.pi, ratios.shape[1] + 1)))
    reach = max(ratios.to_numpy().max(), 1)
    for axes, pair in zip(panels, pairs, strict=True):
        axes.fill(spokes.real, spokes.imag, facecolor="#dcedf8", edgecolor=GREY, lw=0.6)
        axes.plot(spokes.real / 2, spokes.imag / 2, color=GREY, lw=0.5, ls=":")
        for spoke, feature in zip(spokes, ratios, strict=False):
            side = "center" if abs(spoke.real) < 0.1 else "left" if spoke.real > 0 else "right"
            place = spoke * reach * 1.12
            axes.text(place.real, place.imag, _short(feature), ha=side, va="center", size=6.5, in_layout=False)
        for order, index in enumerate(pair):
            points = spokes * np.resize(ratios.iloc[index].to_numpy(), len(spokes))
            axes.plot(
                points.real,
                points.imag,
                ["-", "--"][order],
                ms=3,
                lw=1.2,
                label=title(ratios.index[index]),
                **series_style(index),
            )
        axes.legend(loc="upper center", ncols=2, fontsize=7, columnspacing=0.8, handletextpad=0.4).set_in_layout(False)
        axes.set(xlim=(-1.9 * reach, 1.9 * reach), ylim=(-1.4 * reach, 1.9 * reach), aspect="equal")
        axes.set_axis_off()
    if cohort.is_adjusted:
        figure.suptitle("Adjusted d′", size=8)
    return figure


def across_languages(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    cells = table[(table.severity == "all") & (table.n >= FEWEST_IN_A_GROUP)]
    counts = cells.aetiology.value_counts()
    if counts.empty or counts.max() < 2:
        return None
    name = "parkinsons" if counts.get("parkinsons", 0) > 1 else counts.idxmax()
    cells = cells[cells.aetiology == name].nlargest(_MOST_SERIES, "n").sort_values("language")
    features = [feature for feature in cohort.dprimes if cells[feature].notna().any()]
    figure = Figure((_WIDTH_INCHES, 3.6))
    axes = figure.subplots()
    axes.axhline(1, color=GREY, lw=0.8, ls="--")
    for index, (_, cell) in enumerate(cells.iterrows()):
        places = np.arange(len(features)) + 0.5 * ((index + 0.5) / len(cells) - 0.5)
        axes.plot(
            places,
            cell[features].astype(float),
            lw=0.7,
            ms=4.5,
            label=f"{cell.language} ({cell.n})",
            **series_style(index),
        )
    axes.set_xticks(range(len(features)), list(map(_short, features)), size=8)
    axes.set(ylabel=f"{'Adjusted ' * cohort.is_adjusted}d′ as a share of controls’", title=title(name))
    axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    figure.legend(loc="outside right upper", title="Language (n)")
    return figure


def gradient(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    figure = Figure((_WIDTH_INCHES * 0.8, 3.4))
    axes = figure.subplots()
    backbones = table.groupby("backbone", sort=False)
    for index, (name, part) in enumerate(backbones):
        places = part.severity.map(SEVERITIES.index) + 0.25 * ((index + 0.5) / len(backbones) - 0.5)
        axes.plot(places, part["mean"], ms=5, lw=1.2, label=name, **series_style(index))
        axes.vlines(places, part.low, part.high, color=series_style(index)["color"], lw=1.2)
    axes.set_xticks(range(len(SEVERITIES)), list(map(title, SEVERITIES)))
    axes.set_ylabel(title(cohort.across_backbones.primary))
    if len(backbones) > 1:
        figure.legend(loc="outside right upper")
    return figure


def agreement(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    names = list(cohort.backbones)
    half = table.pivot(index="backbone", columns="other", values="rho").reindex(names, columns=names)
    cells = half.fillna(half.T).mask(np.eye(len(names), dtype=bool), 1)
    return _heat_map(cells, "Blues", (min(table.rho.min(), 0.5), 1), "Spearman’s ρ")


def against_outcomes(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    rows = table[table.feature == cohort.primary]
    if rows.empty:
        return None
    figure, panels = _panels(len(rows), 2, 3.2)
    speakers = cohort.speakers
    for axes, row in zip(panels, rows.itertuples(), strict=True):
        is_crowded = row.n > 500
        look = {"s": 4 if is_crowded else 18, "alpha": 0.75, "lw": 0, "rasterized": is_crowded, "color": COLOURS[0]}
        axes.scatter(speakers[f"outcome:{row.outcome}"], speakers[cohort.primary], **look)
        axes.set(xlabel=row.outcome, ylabel=title(cohort.primary), title=f"ρ = {row.rho:.2f}, n = {row.n}")
    return figure


def all_courses(table: pd.DataFrame, cohort: Cohort) -> Figure | None:
    found = courses(cohort)
    if not any(course.measured for course in found):
        return None
    is_dated = all(course.is_dated for course in found)
    figure = Figure((_WIDTH_INCHES * 0.9, 3.4))
    axes = figure.subplots()
    looks = {NO_VERDICT: (GREY, ":", "x"), UNCHANGED: (COLOURS[0], "--", "o"), CHANGED: (COLOURS[1], "-", "s")}
    for verdict, (colour, line, marker) in looks.items():
        chosen = [course for course, own in zip(found, table.verdict, strict=True) if own == verdict]
        lines = [
            np.column_stack(
                [c.times if is_dated else np.arange(len(c.visits)) + 1, [visit[c.measure] for visit in c.visits]]
            )
            for c in chosen
        ]
        if lines:
            look: dict[str, Any] = {
                "color": colour,
                "alpha": 0.8 if len(found) < 100 else 0.3,
                "rasterized": len(found) > 500,
            }
            axes.add_collection(LineCollection([xy[np.isfinite(xy[:, 1])] for xy in lines], ls=line, lw=0.9, **look))
            axes.plot(*np.concatenate(lines).T, marker, ms=3, label=f"{verdict} ({len(lines)})", **look)
    empty = [c.times[i] if is_dated else i + 1 for c in found for i in range(len(c.visits)) if i not in c.measured]
    if empty:
        axes.plot(
            empty,
            np.full(len(empty), 0.03),
            "o",
            mfc="white",
            color=INK,
            ms=4,
            transform=axes.get_xaxis_transform(),
            label="empty visit",
        )
    axes.set(xlabel="Days since the first visit" if is_dated else "Visit", ylabel=title(cohort.primary))
    axes.locator_params("x", integer=True)
    axes.set_ylim(min(0, axes.get_ylim()[0]), 1.05 * axes.get_ylim()[1])  # or any change at all would fill the plot
    figure.legend(loc="outside right upper")
    return figure


class Plot(NamedTuple):
    name: str
    draw: Callable[[pd.DataFrame, Cohort], Figure | None]
    caption: str


# By the analysis whose table each draws.
PLOTS = {
    "aetiology_pairs": Plot(
        "figure1_deviation",
        deviation,
        "Each aetiology’s distance from healthy speakers. Red is lower; grey has too few speakers.",
    ),
    "aetiology_profiles": Plot(
        "figure2_profiles",
        pairs_of_profiles,
        "Mean d-primes as a share of healthy speakers’, who are the pale shape. The dotted ring is one half.",
    ),
    "language_ratios": Plot(
        "figure3_languages",
        across_languages,
        "One aetiology’s profile in each language, as a share of that language’s controls.",
    ),
    "backbone_gradients": Plot(
        "figure4_gradient", gradient, "The mean at each severity, with 95% intervals where a level has three speakers."
    ),
    "backbone_agreement": Plot("figure5_backbones", agreement, "How alike each two backbones rank the speakers."),
    "outcomes": Plot("outcomes", against_outcomes, "Each point is a speaker."),
    "change": Plot("change", all_courses, "Every speaker’s course."),
}
