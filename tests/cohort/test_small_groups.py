import re

import numpy as np
import pandas as pd
import pytest

import utterlab
from utterlab.cohort.analyses import aetiology, primary, severity
from utterlab.profiling.columns import MEASURES


def apart(controls, patients):
    """On every measure, controls have 5.0, 5.1, ... and patients 3.0, 3.1, ..."""
    values = np.concatenate([5 + np.arange(controls) / 10, 3 + np.arange(patients) / 10])
    people = {"speaker_id": range(len(values)), "aetiology": ["HC"] * controls + ["PD"] * patients}
    return pd.DataFrame(people | dict.fromkeys(MEASURES, values))


def test_two_groups_of_six_that_do_not_overlap(tmp_path):
    apart(6, 6).assign(age=[60, 71, 65] * 4).to_csv(tmp_path / "a.csv", index=False)
    result = utterlab.study(tmp_path / "a.csv", tmp_path / "out")
    # The tables' critical U is 5, so the interval runs from the sixth of the 36 differences to the sixth from last.
    assert result.findings[0] == (
        "Composite d′, Parkinson’s minus Healthy: -2.00 (95% interval -2.30 to -1.70; p = 0.002, uncorrected; "
        "6 and 6 speakers)."
    )
    assert "16 of the 16 measures" in result.findings[1]
    for name in ("primary_effect", "aetiology", "aetiology_pairs"):
        assert result.tables[name].p[0] == pytest.approx(2 / 924)
    assert result.tables["aetiology"].holm_family[0] == "16 measures"
    assert result.tables["aetiology_pairs"].holm_family[0] == "1 pair"
    page = (result.out / "report.html").read_text("utf-8")
    assert set(re.findall(r">(p, Holm[^<]*)<", page)) == {"p, Holm across 16 measures"}


def test_groups_too_small_for_any_correction_are_not_called_alike(load):
    cohort = load(apart(4, 5))
    assert primary.primary_effect(cohort).table.p[0] == pytest.approx(2 / 126)
    assert aetiology.aetiology(cohort).finding.startswith("Groups so small cannot pass")


def test_an_interval_of_less_confidence_says_so(load):
    assert "(90% interval -2.20 to -1.80, the most that" in primary.primary_effect(load(apart(3, 3))).finding


def test_three_groups_name_both_families(load):
    cohort = load(apart(4, 8).assign(aetiology=["HC"] * 4 + ["PD"] * 4 + ["ALS"] * 4))
    assert primary.primary_effect(cohort).table.difference.tolist() == pytest.approx([-2, -1.6])
    assert aetiology.aetiology(cohort).table.p[0] == pytest.approx(6 / 34_650)
    pair = aetiology.aetiology_pairs(cohort).table.iloc[0]
    assert pair.p_holm == pytest.approx(3 * 2 / 70)
    assert pair.holm_family == "3 pairs"


def test_a_few_speakers_severity(load):
    labels = ["control"] * 3 + ["severe", "moderate", "mild"]
    found = severity.severity(load(apart(3, 3).assign(severity=labels))).table.iloc[0]
    # Of the 120 ways to place the three labels, this one and its mirror image are the most extreme.
    assert found.p == pytest.approx(2 / 120)
    assert found.high > found.rho + 0.3
