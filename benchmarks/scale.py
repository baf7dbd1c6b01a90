"""An hour in one recording, and ten times the corpus."""

import csv
import shutil
import sys

from common import DATA, describe_machine, samples_of, scratch, timed, utterances, write_clip, write_joined

from utterlab.profiling.columns import DPRIMES


def profile(corpus):
    out = scratch()
    seconds, megabytes = timed("-m", "utterlab", "profile", corpus, "--out", out)
    with (out / "profiles.csv").open(encoding="utf-8-sig") as file:
        return seconds, megabytes, list(csv.DictReader(file))


def one_hour():
    clips, whole, parts = utterances("cmu_arctic", "slt"), scratch() / "hour.flac", scratch()
    write_joined(whole, (clips * 7)[:1250])
    for u in clips:
        write_clip(parts / f"{u.id}.flac", samples_of(u), u.text)
    (seconds, megabytes, (long,)), (_, _, (short,)) = profile(whole), profile(parts)
    print(f"an hour: {seconds:.0f} s, {megabytes} MB, {long['n_phones']} phones, {long['n_skipped']} skipped")
    print(
        {name: f"{float(long[name]) / float(short[name]) - 1:+.1%}" for name in ("composite", *DPRIMES, "speech_rate")}
    )


def ten_times():
    folder = scratch()
    for copy in range(10):
        for speaker in (path for path in (DATA / "speechocean762").iterdir() if path.is_dir()):
            shutil.copytree(speaker, folder / f"{speaker.name}-{copy}", copy_function=shutil.copyfile)
    for name, corpus in (("once", DATA / "speechocean762"), ("ten times", folder)):
        print("{}: {:.1f} s, {} MB".format(name, *profile(corpus)))


if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or ["one_hour", "ten_times"]:
        globals()[name]()
