import pandas as pd
import pytest
from generated import generate, with_visits
from makers import command, read_csv

from utterlab import UtterlabError
from utterlab.cohort.analyses.change import change
from utterlab.cohort.analyses.groups import mixed_model


def declining(labels, **columns):
    """One speaker who loses 2 at each visit, with the first visit's row last."""
    table = pd.DataFrame({"speaker_id": "p", "visit": labels, **columns})
    table["composite"] = 2.0 * (len(table) - table.index)
    return pd.concat([table[1:], table[:1]])


@pytest.mark.parametrize(
    "labels",
    [
        "initial|final",
        "Start|End",
        "intake|discharge",
        "admission|discharge",
        "screening|baseline|mid|post|follow-up",
        "pretest|posttest",
        "test|retest",
        "Pre-op|Post-op|FU 3m|FU 1y",
        "start of treatment|end of treatment",
        "vorher|nachher",
        "Aufnahme|Entlassung",
        "voor|na",
        "voormeting|nameting",
        "avant|après",
        "début|fin",
        "antes|después",
        "prima|dopo",
        "治疗前|治疗后",
        "V1|V2|V10",
        "T0|T1|T2",
        "V2 ON|V10 ON",
        "week6|6months",
        "1|2|visit 3",
        "visit-2|visit-10",
        "baseline|V1|V2|final",
        "IV|V|IX|X",
        "Visit I|Visit II",
        "first|second|third|fourth|fifth|last",
        "1st|2nd|10th",
        "erste Messung|zweite Messung|dritte Messung",
        "one|two|three|four",
        "baseline|week 2|3 months|1 year",
        "day -7|day 0|day 3",
        "10 days|2 weeks|1.5 months",
        "6 Wochen|3 Monate",
        "2 weeks before|1 week before|1 day after",
        "November 2025|February 2026|April 2026",
        "Dezember 2025|März 2026",
        "11/2025|02/2026",
        "2025-11|2026-02",
        "Q4 2025|Q1 2026",
        "15/01/2026|03/02/2026",
        "28.12.25|03.01.26",
        "20251228|20260103",
        "30 Jan 2026|2 Feb 2026",
    ],
)
def test_labels_that_tell_their_order(load, labels):
    labels = labels.split("|")
    cohort = load(declining(labels))
    assert cohort.rows.visit.tolist() == labels
    assert change(cohort).table.change[0] == -2 * (len(labels) - 1)


@pytest.mark.parametrize(
    "labels",
    [
        "OFF|ON",
        "B|A",
        "November|February",
        "spring|autumn",
        "home|clinic",
        "post|3 months",
        "discharge|follow-up",
        "pre|baseline",
        "pre 1|post 1|pre 2|post 2",
        "preliminary|posture",
        "100 mg|50 mg",
        "ON 2|OFF 1",
        "T-1|T0",
        "V2|week 1",
        "05/01/2026|03/02/2026",
        "281225|030126",
    ],
)
def test_an_unknown_order_is_refused_until_it_is_declared_or_dated(load, labels):
    labels = labels.split("|")
    with pytest.raises(UtterlabError, match=r"order of the visits .* 'p' is not known.*date column.*--visit-order"):
        load(declining(labels))
    assert load(declining(labels), visit_order=labels).rows.visit.tolist() == labels
    dates = [f"2026-0{month + 1}-01" for month in range(len(labels))]
    assert load(declining(labels, date=dates)).rows.visit.tolist() == labels


def test_dates_overrule_labels_and_labels_fill_in_for_dates(load):
    dated = declining(["post", "pre"], date=["2026-01-01", "2026-02-01"])
    assert load(dated).rows.visit.tolist() == ["post", "pre"]
    partly = declining(["B", "A", "final"], date=["2026-01-01", "2026-02-01", "2026-02-01"])
    assert load(partly, visit_order=["a", "FINAL"]).rows.visit.tolist() == ["B", "A", "final"]
    one_missing = declining(["pre", "post"], date=["", "2026-02-01"])
    assert load(one_missing).rows.visit.tolist() == ["pre", "post"]


def test_a_spreadsheets_visit_numbers(load):
    assert load(declining(["1.0", "2,00", "2.5"])).rows.visit.tolist() == ["1", "2", "2.5"]


def test_speakers_with_one_visit_each_need_no_order(load):
    assert len(load(declining(["ON", "OFF"]).assign(speaker_id=["a", "b"])).speakers) == 2


def test_a_row_with_no_visit_is_named(load):
    with pytest.raises(UtterlabError, match="row 3 has no visit or date"):
        load(declining(["", "post"]))


def test_a_declared_visit_must_exist(load):
    with pytest.raises(UtterlabError, match=r"no row has the visit 'of'\. There are: OFF, ON"):
        load(declining(["OFF", "ON"]), visit_order=["of", "on"])


def test_groups_are_compared_at_the_first_visit_however_it_is_spelled(load):
    table = with_visits(generate(20, datasets=1, aetiologies=2), 2, decline=1).drop(columns="date")
    table["visit"] = ["Initial", "initial"] * 10 + ["final", "FINAL"] * 10
    cohort = load(table)
    assert cohort.speakers.nasal_dprime.tolist() == pytest.approx(table.nasal_dprime[:20].tolist())
    terms = mixed_model(cohort).table.query("feature == 'composite'").set_index("term").estimate
    assert terms["Parkinson’s × visit final against initial"] == pytest.approx(-1, abs=0.2)


def test_the_command_takes_the_order(tmp_path):
    declining(["ON", "OFF"]).to_csv(tmp_path / "a.csv", index=False)
    done = command("study", tmp_path / "a.csv", "--out", tmp_path / "out", "--visit-order", "on, off")
    assert done.returncode == 0
    assert float(read_csv(tmp_path / "out/change.csv")[0]["change"]) == -2
