import errno
from unittest.mock import Mock

import numpy as np
import pytest
from makers import RATE, copy_speakers, read_csv, textgrid, tone, write

import utterlab
from utterlab.corpus.audio import load_audio
from utterlab.corpus.reader import read_corpus
from utterlab.fluency.recording import measure_recording
from utterlab.measure.silence import measure_silence
from utterlab.recognition.errors import count_errors, error_rate


def test_errors_worked_by_hand():
    counts = count_errors("The 2 cats sat, down.", "two bats sat down now", "en")
    assert counts._asdict() == {"deletions": 1, "substitutions": 1, "insertions": 1, "length": 5}
    assert error_rate(["我喜欢喝茶。"], ["我 喜欢吃茶"], "zh") == 1 / 5
    texts, heard = ["yes", "a b c"], ["no no no no", "a b c"]
    assert (error_rate(texts, heard, "en"), error_rate(texts, heard, "en", capped=True)) == (1, 1 / 4)


def test_only_gaps_of_150_ms_within_the_speech_are_silence():
    gap = [np.zeros(round(seconds * RATE), np.float32) for seconds in (1, 0.1, 0.5, 2)]
    silence = measure_silence(np.concatenate([gap[0], tone(), gap[1], tone(), gap[2], tone(), gap[3]]))
    assert (silence.seconds, silence.silent_seconds) == pytest.approx((3.6, 0.5), abs=0.06)


def test_simulated_speakers_and_a_bad_file(cohort, tmp_path):
    corpus = copy_speakers(cohort, tmp_path / "in", "control-1", "severe")
    write(corpus / "severe" / "13.wav", b"")
    result = utterlab.metrics(corpus, tmp_path / "out")
    healthy, severe = result.speakers
    assert 130 < healthy["words_per_minute"] < 180 and healthy["wer_intended"] < 0.15 < severe["wer_intended"]
    assert healthy["pitch_median_hz"] < 150 < severe["pitch_median_hz"] and healthy["speaker_consistency"] > 0.6
    kinds = (severe[f"wer_spoken_{kind}"] for kind in ("deletions", "substitutions", "insertions"))
    assert sum(kinds) == pytest.approx(severe["wer_spoken"])
    assert [item.file for item in result.skipped] == ["severe/13.wav"]
    assert len(read_csv(tmp_path / "out" / "utterances.csv")) == 24


def test_a_textgrid_of_words_gives_the_same_pauses_as_a_transcript(tmp_path):
    speech = utterlab.speak("Good morning... how are you today?", tmp_path / "in/a/1.wav")
    write(tmp_path / "in/b/1.wav", load_audio(tmp_path / "in/a/1.wav").samples)
    words = [(event.start, event.end, event.item.text) for event in speech.timeline if event.phones]
    textgrid(tmp_path / "in/b/1.TextGrid", speech.seconds, words=words)
    plain, timed = utterlab.metrics(tmp_path / "in", tmp_path / "out").speakers
    assert plain["pause_ratio"] > 0.25 and timed["wer_intended"] == 0
    for name in ("pause_ratio", "words_per_minute"):
        assert timed[name] == pytest.approx(plain[name], rel=0.1)


def test_another_commands_results_are_refused_before_any_work(healthy, tmp_path):
    write(tmp_path / "skipped.csv", "file,reason")
    with pytest.raises(utterlab.UtterlabError, match="would be overwritten"):
        utterlab.metrics(healthy, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["skipped.csv"]


def test_a_full_disk_stops_the_run_and_blames_no_recording(healthy, tmp_path, monkeypatch):
    utterance = read_corpus(healthy).utterances[0]
    monkeypatch.setattr("pathlib.Path.write_bytes", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.raises(OSError, match="No space"):
        measure_recording(tmp_path, utterance)
