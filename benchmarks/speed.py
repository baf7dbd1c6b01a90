"""Whole commands, from process start, beside the plain transformers loop."""

import csv
import json
import shutil
import sys

from common import DATA, ROOT, describe_machine, scratch, timed, utterances, write_joined

import utterlab

LOOP = ROOT / "benchmarks" / "transformers_loop.py"
PAPER = ("--method", "paper", "--backbone", "facebook/wav2vec2-base-960h")


def profile(corpus, *options, out=None):
    return timed("-m", "utterlab", "profile", corpus, "--out", out or scratch(), *options)


def default_method():
    minute = scratch() / "minute.flac"
    write_joined(minute, utterances("cmu_arctic", "bdl")[:20])
    profile(minute)  # prepares the model
    print("one minute of audio: {:.1f} s, {} MB".format(*profile(minute)))
    out = scratch()
    ours, megabytes = profile(DATA / "speechocean762", out=out)
    print(f"speechocean762, the whole command: {ours:.1f} s, {megabytes} MB")
    print("the same again, resumed: {:.1f} s".format(*profile(DATA / "speechocean762", out=out)))
    theirs, megabytes = timed(LOOP, DATA / "speechocean762")
    print(f"the paper's embedding step alone: {theirs:.1f} s, {megabytes} MB; ratio {theirs / ours:.1f}")


def paper_method(speakers=12):
    corpus, out = scratch(), scratch()
    names = sorted(path.name for path in (DATA / "speechocean762").iterdir() if path.is_dir())[::2][-speakers:]
    for name in names:
        shutil.copytree(DATA / "speechocean762" / name, corpus / name, copy_function=shutil.copyfile)
    for path in utterlab.align(corpus, scratch()).textgrids:
        shutil.copy(path, corpus / path.parent.name)
    for path in corpus.glob("*/*.flac"):
        if not path.with_suffix(".TextGrid").exists():
            path.unlink()
    (corpus / "speakers.csv").write_text("speaker,group\n" + "".join(f"{name},control\n" for name in names))
    profile(next(corpus.glob("*/*.flac")), *PAPER)  # prepares the model
    ours, megabytes = profile(corpus, *PAPER, out=out)
    theirs, _ = timed(LOOP, corpus, out / "loop.json")
    expected = json.loads((out / "loop.json").read_text())
    with (out / "profiles.csv").open(encoding="utf-8-sig") as file:
        errors = [
            abs(float(row[name]) / value - 1)
            for row in csv.DictReader(file)
            for name, value in expected[row["speaker_id"]].items()
        ]
    print(f"paper method on TextGrids: {ours:.1f} s, {megabytes} MB, against {theirs:.1f} s; ratio {theirs / ours:.2f}")
    print(f"largest difference among {len(errors)} d-primes: {max(errors):.3%}")


if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or ["default_method", "paper_method"]:
        globals()[name]()
