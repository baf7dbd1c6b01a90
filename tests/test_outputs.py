"""The one policy for outputs: by itself, and then in each command."""

import json
import os
import shutil
from functools import partial
from unittest.mock import Mock

import pytest
import soundfile
from makers import clips, read_csv, tone, write

import utterlab
from utterlab.corpus.reader import read_corpus
from utterlab.errors import InterruptedRunError, UtterlabError
from utterlab.files import digest
from utterlab.jobs import Workers
from utterlab.outputs import Outputs, derived_files, drop_work, work_folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def traces(folder, *words):
    """The files and folders, hidden ones too, that have one of these words in their name or content."""
    found = {path: path.name.encode() + (path.read_bytes() if path.is_file() else b"") for path in folder.rglob("*")}
    return [path for path, data in found.items() if any(word.encode() in data for word in words)]


def test_a_result_is_replaced_and_one_that_is_no_longer_given_goes(tmp_path):
    Outputs.claim(tmp_path, "study").write_all({"a.csv": "1", "anna/b.csv": "1"})
    write(tmp_path / "notes.txt", "mine")
    Outputs.claim(tmp_path, "study").write_all({"a.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "2", "notes.txt": "mine"}
    assert not traces(tmp_path, "anna")


def test_every_round_of_edits_is_kept(tmp_path, caplog):
    for text in ("first edit", "second edit"):
        Outputs.claim(tmp_path, "study", ["a.csv"]).write_all({"a.csv": "fresh"})
        write(tmp_path / "a.csv", text)
    Outputs.claim(tmp_path, "study", ["a.csv"]).write_all({"a.csv": "fresh"})
    assert sorted(contents(tmp_path).values()) == ["first edit", "fresh", "second edit"]
    assert caplog.text.count("kept as a-edited-") == 2


def test_an_edited_result_that_is_no_longer_given_stays_and_is_named(tmp_path, caplog):
    outputs = Outputs.claim(tmp_path, "study")
    outputs.write_all({"a.csv": "1"})
    write(tmp_path / "a.csv", "edited")
    outputs.write_all({})
    assert contents(tmp_path) == {"a.csv": "edited"}
    assert "a.csv" in caplog.text


@pytest.mark.parametrize("owner", [None, "profile"])
def test_someone_elses_file_stops_the_run_before_anything_is_written(tmp_path, owner):
    if owner:
        Outputs(tmp_path, owner).write("b.csv", "theirs")
    else:
        write(tmp_path / "b.csv", "theirs")
    with pytest.raises(UtterlabError, match=r"b\.csv is not from `study`"):
        Outputs.claim(tmp_path, "study").write_all({"a.csv": "1", "b.csv": "1"})
    assert contents(tmp_path) == {"b.csv": "theirs"}


def test_a_result_is_no_input_of_the_run_that_replaces_it(tmp_path):
    Outputs(tmp_path, "study").write("change.csv", "1")
    Outputs.claim(tmp_path, "study", inputs=[write(tmp_path / "mine.csv", "1")])
    with pytest.raises(UtterlabError, match="holds an input"):
        Outputs.claim(tmp_path, "study", inputs=[tmp_path / "change.csv"])


def test_a_death_in_mid_write_leaves_no_trace_and_no_false_edit(tmp_path, monkeypatch):
    outputs = Outputs.claim(tmp_path, "study")
    outputs.write("anna/a.csv", "old")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pathlib.Path.replace", Mock(side_effect=KeyboardInterrupt))
        patch.setattr("pathlib.Path.unlink", Mock())
        outputs.write("anna/a.csv", "new")
    assert len(list((tmp_path / "anna").iterdir())) == 2
    outputs.write_all({})
    assert not traces(tmp_path, "anna")


def test_moved_results_are_still_known(tmp_path):
    Outputs(tmp_path / "old", "study").write("a.csv", "1")
    shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copyfile)
    Outputs.claim(tmp_path / "new", "study", ["a.csv"]).write_all({"a.csv": "2"})
    assert contents(tmp_path / "new") == {"a.csv": "2"}


@pytest.mark.parametrize(
    ("error", "is_resumed", "is_kept"),
    [
        (InterruptedRunError, False, True),
        (KeyboardInterrupt, False, True),
        (OSError, False, True),
        (UtterlabError, False, False),
        (UtterlabError, True, True),
    ],
)
def test_work_outlives_an_interrupted_run_but_not_a_refused_one(tmp_path, error, is_resumed, is_kept):
    if is_resumed:
        (tmp_path / ".a.csv.utterlab").mkdir()
    with pytest.raises(error), work_folder(tmp_path / "a.csv") as work:
        write(work / "heard.json", "[]")
        raise error
    assert (work / "heard.json").exists() == is_kept
    with work_folder(tmp_path / "a.csv"):
        pass
    assert not list(tmp_path.iterdir())


def test_pooled_work_goes_with_a_recording_but_stays_when_one_is_added(tmp_path):
    a, b = (write(tmp_path / name, tone(0.1)) for name in ("a.wav", "b.wav"))
    drop_work(tmp_path / "work", ["voices"], {"a": a})
    voice = write(tmp_path / "work/voices/a.voice", "a")
    drop_work(tmp_path / "work", ["voices"], {"a": a, "b": b})
    assert voice.exists()
    drop_work(tmp_path / "work", ["voices"], {"b": b})
    assert not voice.exists()


def test_prepare_drops_a_deleted_speaker_and_keeps_corrections(tmp_path):
    clips(tmp_path / "in", "annabel/a.wav", text="my secret")
    clips(tmp_path / "in", "bob/a.wav")
    out = utterlab.prepare(tmp_path / "in", tmp_path / "out", workers=1).out
    write(next(out.glob("bob/*.txt")), "corrected")
    write(out / "manifest.csv", "file,rating")
    shutil.rmtree(tmp_path / "in/annabel")
    utterlab.prepare(tmp_path / "in", out, loudness=-20, workers=1)
    assert not traces(out, "annabel", "secret")
    assert [path.read_text() for path in sorted(out.rglob("*-edited-*[tv]"))] == ["corrected", "file,rating"]
    assert len(read_csv(out / "manifest.csv")) == 1


def test_receipts_of_version_1_tell_a_profiles_files_from_edited_ones(tmp_path):
    for name in ("profiles.csv", "report.html", "textgrids/anna/a.TextGrid", "transcripts/anna/a.txt"):
        mark = digest(name.casefold(), b"as written")
        write(tmp_path / ".utterlab" / mark[:2] / mark, b"")
        write(tmp_path / name, "as written" if name.endswith(("html", "Grid")) else "edited")
    write(tmp_path / "a.wav", tone(0.1))
    assert len(derived_files(tmp_path, is_corpus=False)) == 4
    Outputs.claim(tmp_path, "profile").write_all({"profiles.csv": "new", "report.html": "new"})
    assert sorted(path.read_text() for path in tmp_path.glob("[pr]*")) == ["edited", "new", "new"]
    assert (tmp_path / "transcripts/anna/a.txt").read_text() == "edited"
    assert not (tmp_path / "textgrids").exists()


def test_lists_of_version_1_lose_no_edit_and_reach_nothing_outside(tmp_path):
    out = tmp_path / "out"
    for name in ("a.csv", "report.html", "methods.txt", "../outside.txt"):
        write(out / name, f"old {name}")
    listing = write(out / ".utterlab/study.json", json.dumps(["a.csv", "report.html", "methods.txt", "../outside.txt"]))
    os.utime(out / "methods.txt", (later := listing.stat().st_mtime + 60, later))
    Outputs.claim(out, "study").write_all(dict.fromkeys(("a.csv", "report.html", "methods.txt"), "new"))
    assert sorted(contents(out).values()) == ["new", "new", "new", "old a.csv", "old methods.txt"]
    assert (tmp_path / "outside.txt").exists()


@pytest.mark.parametrize(("work_seconds", "table_seconds", "is_kept"), [(1, 5, False), (1, 60, True), (9, 5, True)])
def test_a_table_of_version_1_is_replaced_only_if_it_dates_from_its_run(tmp_path, work_seconds, table_seconds, is_kept):
    times = {".utterlab/metrics/a.json": work_seconds, "metrics.csv": table_seconds, ".utterlab/metrics.json": 10}
    for name, seconds in times.items():
        os.utime(write(tmp_path / name, '["metrics.csv"]'), (1e9 + seconds,) * 2)
    Outputs.claim(tmp_path, "metrics").write_all({"metrics.csv": "new"})
    assert len(contents(tmp_path)) == 1 + is_kept


FOLDER_COMMANDS = {
    "profile": utterlab.profile,
    "align": utterlab.align,
    "metrics": utterlab.metrics,
    "voice prepare": utterlab.voice_prepare,
    "prepare": utterlab.prepare,
    "augment": partial(utterlab.augment, recipe="speed"),
}


@pytest.fixture(scope="module")
def two_speakers(tmp_path_factory):
    root = tmp_path_factory.mktemp("speakers")
    for name, text in (
        ("annabel", "My neighbour cooks mushroom soup."),
        ("bob", "Nine small boats sank in the storm."),
    ):
        speech = utterlab.speak(text, voice="female")
        (root / name).mkdir()
        soundfile.write(root / name / "a.wav", speech.samples, speech.sample_rate)
        write(root / name / "a.txt", text)
    return root


@pytest.fixture
def corpus(two_speakers, tmp_path):
    return shutil.copytree(two_speakers, tmp_path / "in")


@pytest.mark.parametrize("command", FOLDER_COMMANDS)
def test_a_deleted_speaker_leaves_no_trace_and_an_edited_table_is_kept(corpus, tmp_path, command):
    run, out = partial(FOLDER_COMMANDS[command], corpus, tmp_path / "out", workers=1), tmp_path / "out"
    away = (corpus / "annabel").rename(tmp_path / "annabel")
    run()
    without = set(out.rglob("*"))
    away.rename(corpus / "annabel")
    run()
    assert traces(out, "annabel")
    shutil.rmtree(corpus / "annabel")
    run()
    assert not traces(out, "annabel", "mushroom")
    assert set(out.rglob("*")) == without

    tables = {path: path.read_bytes() for path in out.glob("*.csv")}
    for path, table in tables.items():
        write(path, table + b"my note")
    run()
    assert {path: path.read_bytes() for path in tables} == tables
    assert [path.read_bytes()[-7:] for path in out.glob("*-edited-*")] == [b"my note"] * len(tables)


@pytest.mark.parametrize("command", FOLDER_COMMANDS)
def test_no_command_touches_a_users_table(corpus, tmp_path, command):
    write(tmp_path / "out/skipped.csv", "mine")
    with pytest.raises(UtterlabError, match="not from `"):
        FOLDER_COMMANDS[command](corpus, tmp_path / "out")
    assert [path.read_text() for path in (tmp_path / "out").rglob("*")] == ["mine"]


@pytest.mark.parametrize("command", FOLDER_COMMANDS)
def test_results_inside_a_corpus_are_not_read_and_hide_nothing(corpus, command):
    before = read_corpus(corpus)
    out = corpus / ("clips" if command in ("prepare", "augment") else "annabel")
    FOLDER_COMMANDS[command](corpus / "annabel/a.wav", out, workers=1)
    assert read_corpus(corpus) == before
    if out.name == "annabel" and command != "voice prepare":
        assert [(u.file, u.textgrid) for u in read_corpus(out).utterances] == [("a.wav", None)]
    if out.name == "clips":
        assert {u.audio.parents[1] for u in read_corpus(out).utterances} == {out}


def test_transcribe_keeps_a_corrected_table_and_a_users_manifest(corpus, tmp_path):
    heard = tmp_path / "heard.csv"
    for _ in range(2):
        utterlab.transcribe(corpus / "bob", heard, workers=1)
    assert list(contents(tmp_path)) == ["heard.csv"]
    fresh = heard.read_bytes()
    write(heard, corrected := fresh.replace(b"boats", b"goats"))
    utterlab.transcribe(corpus / "bob", heard, workers=1)
    assert [path.read_bytes() for path in sorted(tmp_path.glob("heard*"))] == [corrected, fresh]

    mine = write(tmp_path / "mine.csv", "file,text\r\nin/bob/a.wav,typed by me\r\n")
    for given, out in ((corpus, mine), (heard, heard)):
        with pytest.raises(UtterlabError, match="would be overwritten"):
            utterlab.transcribe(given, out)
    assert "typed by me" in mine.read_text()


@pytest.mark.parametrize("has_receipts", [True, False])
@pytest.mark.parametrize("suffix", [".cha", ".TextGrid", ".json", ".wav"])
def test_speak_keeps_what_was_edited_and_a_corpus_passes_over_it(tmp_path, suffix, has_receipts):
    utterlab.speak("Good morning", tmp_path / "a.wav", chat=True, textgrid=True)
    if not has_receipts:
        shutil.rmtree(tmp_path / ".utterlab")
    path = tmp_path / f"a{suffix}"
    write(path, edited := path.read_bytes() + b"\n\n")
    os.utime(path, (later := path.stat().st_mtime + 60, later))
    utterlab.speak("Good night", tmp_path / "a.wav")
    assert [aside.read_bytes() for aside in tmp_path.glob(f"a-edited-*{suffix}")] == [edited]
    assert "night" in (tmp_path / "a.cha").read_text("utf-8")
    read = read_corpus(tmp_path)
    assert [u.audio.name for u in read.utterances] == ["a.wav"]
    assert not read.skipped


def test_a_shorter_text_file_takes_its_lines_along_but_for_an_edited_one(tmp_path):
    lines, out = write(tmp_path / "lines.txt", "One.\nTwo.\nThree."), tmp_path / "out"
    utterlab.speak(text_file=lines, out=out, workers=1)
    utterlab.speak("Said singly", out / "0009.wav")
    write(out / "0003.txt", "Corrected.")
    utterlab.speak(text_file=write(lines, "One."), out=out, workers=1)
    names = ["0001.json", "0001.txt", "0001.wav", "0003.txt", "0009.json", "0009.wav"]
    assert sorted(path.name for path in out.glob("0*")) == names
    with pytest.raises(UtterlabError, match="holds an input"):
        utterlab.speak(text_file=out / "0001.txt", out=out)


FILE_COMMANDS = {
    "transcribe": lambda corpus, out: utterlab.transcribe(corpus, out.with_suffix(".csv"), workers=1),
    "reference": partial(utterlab.reference, workers=1),
    "voice fit": partial(utterlab.voice_fit, consent=True, speaker="bob", workers=1),
    "voice shift": lambda corpus, out: utterlab.voice_shift(base=corpus, target=corpus, out=out, workers=1),
}


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_run_whose_workers_died_resumes(corpus, tmp_path, monkeypatch, command):
    mapped = Workers.map

    def dying(workers, function, items, label, *others, **options):
        results = mapped(workers, function, items, label, *others, **options)
        if label in ("Transcribing", "Measuring"):
            raise InterruptedRunError("workers keep being killed")
        return results

    monkeypatch.setattr(Workers, "map", dying)
    work = []
    for _ in range(2):
        with pytest.raises(InterruptedRunError):
            FILE_COMMANDS[command](corpus, tmp_path / "out")
        work.append({path: path.stat().st_mtime_ns for path in tmp_path.glob(".out*/**/*.json")})
    assert work[0]
    assert work[1] == work[0]
