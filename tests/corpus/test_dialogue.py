import pytest
from makers import clips

from utterlab.corpus.reader import read_corpus


def read(folder, text, **options):
    return read_corpus(clips(folder, "anna/a.wav", text=text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "Interview, 12 March\n\nExaminer: What happened?\nPatient: I fell.\nExaminer: Where?\nPatient: At home.",
        "Patient: Jo Bloggs\nDate: 12 March\n\nExaminer: What happened?\nPatient: I fell. At home.",
        "[00:14] Examiner: What happened?\n[00:16] Patient: I fell. [00:18] At home.",
        "00:00:14.5 - Examiner: What happened?\n00:00:16.0 - Patient: I fell.\n00:00:18.0 At home.",
        "Examiner (00:14): What happened?\nPatient (00:16): I fell. (00:18) At home.",
        "Examiner:\nWhat happened?\n\nPatient:\nI fell.\nAt home.",
        "EXAMINER\nWhat happened?\n\nPATIENT\nI fell.\nAt home.",
        "Interviewer  0:14\nWhat happened?\n\nParticipant 1  0:16\nI fell. At home.",
        "Examiner: What happened?\nPatient:I fell.\npatient: At home.",
        "Examiner\u00a0: What happened?\nPatient:\u00a0I fell.\u00a0At home.",
        "**Therapist:** What happened?\n**Client:** I fell. At home.",
        "[Doctor] What happened?\n[Patient] I fell. At home.",
        "Speech therapist: What happened? Patient: I fell. Therapist: Where? Patient: At home.",
        "SLT: What happened?\nP01: I fell.\nWife: He did.\nP01: At home.",
        "Bob: What happened?\nAnna: I fell. At home.",
        "0:14 I fell.\n0:18\nAt home.",
        "Q: What happened?\nA: I fell. At home.",
    ],
)
def test_the_participants_part_of_a_dialogue(tmp_path, text):
    assert read(tmp_path, text).utterances[0].text == "I fell. At home."


@pytest.mark.parametrize(
    "text",
    [
        "Note: keep this",
        "doctor\npatient\nnurse\nsubject",
        "10:30 is when the doctor said: rest",
        "Title: The North Wind",
        "She was very\npatient\nwith all of them",
    ],
)
def test_other_text_is_kept_whole(tmp_path, text):
    assert read(tmp_path, text).utterances[0].text == " ".join(text.split())


def test_a_colon_within_the_participants_words_starts_no_turn(tmp_path):
    corpus = read(tmp_path, "Examiner: And then?\nPatient: I fell.\nI said: help.")
    assert corpus.utterances[0].text == "I fell. I said: help."


def test_a_dialogue_of_strangers_needs_the_participant_named(tmp_path):
    text = "Speaker 1: What happened?\nSpeaker 2: I fell.\nSpeaker 1: Oh."
    assert "--participant" in read(tmp_path, text).skipped[0].reason
    assert read(tmp_path, text, participant="Speaker 2").utterances[0].text == "I fell."


def test_a_participant_whom_no_transcript_has_is_named(tmp_path):
    corpus = read(tmp_path, "Examiner: What happened?\nPatient: I fell.", participant="Jo")
    assert "called 'Jo'" in corpus.notes[0]
