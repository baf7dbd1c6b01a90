"""`study`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import utterlab
from utterlab.cli.options import Out, Settings, choice


def study(
    tables: Annotated[
        list[Path], Argument(metavar="TABLE_OR_DIR...", help="Results of `profile`, or tables like them.")
    ],
    out: Out,
    outcome: Annotated[
        list[str] | None, choice("COLUMN", "Correlate the measures with this. Repeat it for several.")
    ] = None,
    covariate: Annotated[
        list[str] | None, choice("COLUMN", "Adjust group effects for these. [default: age, sex]")
    ] = None,
    aetiology: Annotated[list[str] | None, choice("NAME", "Compare only these. [default: all with 3 speakers]")] = None,
    primary: Annotated[
        str, choice("MEASURE", "For the headline, change and robustness. [default: composite_adjusted, or composite]")
    ] = "",
    method: Annotated[str, choice("NAME", "Which rows to analyse, where tables mix methods.")] = "",
    backbone: Annotated[str, choice("NAME", "The same for backbones.")] = "",
    reference: Annotated[str, choice("NAME", "The same for references.")] = "",
    task: Annotated[str, choice("NAME", "Compare speakers on this task. [default: each dataset's commonest]")] = "",
    same_speakers: Annotated[
        bool | None,
        Option("--same-speakers/--different-speakers", help="Whether one name in two datasets is one person."),
    ] = None,
    visit_order: Annotated[
        str, choice("A,B,...", "Undated visits, earliest first, where their labels do not tell.")
    ] = "",
    retest_sd: Annotated[
        float | None, choice("SD", "Of a difference between visits, if known from another study.")
    ] = None,
    resamples: Annotated[int, Option(metavar="N", help="For intervals and permutation nulls.")] = 1000,
    seed: Annotated[int, Option(metavar="N")] = 0,
    settings: Settings = None,
) -> None:
    """Analyse a cohort's profiles: tables, figures and a report."""
    result = utterlab.study(**locals(), progress=True)
    echo("\n".join([f"{result.overview}.", *result.findings]))
    echo(f"{len(result.tables)} analyses; {len(result.left_out)} left out, with what each needs in the report.")
    echo(f"Report: {result.out / 'report.html'}")
