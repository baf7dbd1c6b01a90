import pandas as pd
import pytest
from generated import generate

from utterlab.cohort.analyses import backbones, groups
from utterlab.cohort.results import UnsupportedError

OURS = generate(30, datasets=1).assign(method="paper", aligner="utterlab")
OTHERS = generate(20, datasets=1, seed=1).assign(dataset="theirs", method="paper")
RELEASED = OTHERS.assign(
    boundary_sharpness=1 - OTHERS.boundary_sharpness, cross_position_cosim=1.01 - OTHERS.boundary_sharpness
)


@pytest.mark.parametrize(
    "tables",
    [
        (OURS, RELEASED),
        (pd.concat([RELEASED, OURS]),),
        (OURS.drop(columns="aligner"), RELEASED),
        (OURS.drop(columns="aligner"), OTHERS.assign(severity_numeric=0)),
    ],
    ids=["apart", "pasted together", "known by their values", "known by a heading"],
)
def test_the_authors_similarities_are_never_pooled_with_our_distances(load, tables):
    cohort = load(*tables)
    n = groups.descriptives(cohort).table.groupby("feature").n.sum()
    assert n["nasal_dprime"] == 50
    assert n["boundary_sharpness"] == 30
    assert n["cross_position_cosim"] == 30
    assert cohort.speakers.boundary_sharpness.mean() == pytest.approx(OURS.boundary_sharpness.mean())
    assert "not from 20 others" in cohort.notes[0]


def test_nor_are_they_correlated_as_another_backbone(load):
    theirs = OURS.drop(columns=["method", "aligner", "backbone"]).assign(severity_numeric=0)
    assert backbones.backbone_agreement(load(OURS, theirs)).table.rho[0] == pytest.approx(1)
    with pytest.raises(UnsupportedError):
        backbones.backbone_agreement(load(OURS, theirs, primary="boundary_sharpness"))


def test_the_authors_table_alone_is_analysed_and_its_definitions_named(load):
    cohort = load(RELEASED)
    assert cohort.speakers.boundary_sharpness.count() == 20
    assert "similarity of neighbouring phones" in cohort.notes[0]
