import pytest
from makers import write

from utterlab import UtterlabError
from utterlab.practice.case import built_in_cases, load_case
from utterlab.simulation.patient import load_patient
from utterlab.voice.shift import load_shift

FRANK = built_in_cases()["frank"].read_text("utf-8")


def test_files_copied_from_a_web_page_with_no_break_spaces_read_the_same(tmp_path):
    def copied(text):
        return write(tmp_path / "a.toml", text.replace(" ", "\N{NO-BREAK SPACE}"))

    assert load_patient(copied("[ratings]\nanomia = 3"))["anomia"] == 3
    assert load_shift(str(copied('[sounds]\n"θ > s" = 0.8')), "accent", "")[0].sound_changes == {"θ > s": 0.8}
    assert load_case(copied(FRANK)) == load_case(built_in_cases()["frank"])


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("based_on = “broca”", "line 2.*straight quotes"),
        ("based_on = broca", "put text in quotes"),
        ("severity = 0,5", "decimal point"),
        ('severity = "0.5"', "without quotes"),
        ("```", "delete this line"),
        ('stereotypy = "ну да"', "cannot say 'ну да'"),
    ],
)
def test_a_slip_in_a_file_is_shown_with_its_remedy(tmp_path, line, remedy):
    with pytest.raises(UtterlabError, match=remedy):
        load_patient(write(tmp_path / "p.toml", f'name = "mine"\n{line}\n'))


def test_a_case_takes_names_in_any_case_and_refuses_an_answer_that_cannot_be_said(tmp_path):
    assert load_case(write(tmp_path / "a.toml", FRANK.replace('"broca"', '"Broca + ALS"'))).disorder == "broca + als"
    with pytest.raises(UtterlabError, match="cannot say 'Иван'"):
        load_case(write(tmp_path / "a.toml", FRANK + '\n[facts.uncle]\nanswer = "He is Иван"\nquestions = ["Who?"]'))
