"""`utterlab metrics`."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from utterlab.corpus.skipping import no_result, skipped_csv
from utterlab.corpus.types import Skipped
from utterlab.files import format_csv
from utterlab.fluency.recording import measure_recording
from utterlab.fluency.summary import ENCODER, Row, consistency, summarise, with_errors
from utterlab.jobs import Workers
from utterlab.outputs import WORK_FOLDER, Outputs, drop_work
from utterlab.profiling.run import sitting_order, start_run
from utterlab.recognition.batches import transcribe_all
from utterlab.recognition.recogniser import DEFAULT_RECOGNISER, prepare_recogniser


@dataclass(frozen=True)
class Metrics:
    out: Path
    speakers: list[Row]  # those of metrics.csv
    utterances: list[Row]
    skipped: list[Skipped]


def metrics(
    corpus: str | Path,
    out: str | Path,
    *,
    language: str | Path | None = None,
    participant: str = "",
    settings: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Metrics:
    """Measure rate, pauses, recognition errors, voice consistency, pitch and energy. See `utterlab metrics --help`."""
    pool = Workers(workers, progress=progress)
    run = start_run(corpus, out, language, settings=settings, participant=participant, realign=True)
    folder = run.store.out
    utterances = run.corpus.utterances
    skipped = list(run.corpus.skipped)
    outputs = Outputs.claim(folder, "metrics", ("metrics.csv", "utterances.csv", "skipped.csv"), [corpus])
    recogniser = prepare_recogniser()
    work = folder / WORK_FOLDER / "metrics"
    drop_work(work, ["*"], run.recordings)
    pool.stay_here_if(run.is_under(1.5))
    with pool:
        heard = transcribe_all(recogniser, utterances, work, pool)
        found = pool.map(partial(measure_recording, work), utterances, "Measuring")
    sittings = defaultdict(list)
    for utterance, values, text in zip(utterances, found, heard, strict=True):
        if "problem" in values:
            skipped.append(Skipped(utterance.file, values["problem"], utterance.sitting))
        elif isinstance(text, Skipped):
            skipped.append(text)
        else:
            sittings[utterance.sitting].append(with_errors(utterance, values | {"heard": text}))
    if not sittings:
        raise no_result(skipped, None)

    groups = [sittings[sitting] for sitting in sorted(sittings, key=sitting_order)]
    models = {"speaker_encoder": ENCODER, "recogniser": DEFAULT_RECOGNISER}
    speakers = [
        summarise(group) | {"n_utterances": len(group), "speaker_consistency": consistency(group)} | models
        for group in groups
    ]
    each = [
        {"file": r.utterance.file}
        | summarise([r])
        | {"intended": r.texts.intended, "spoken": r.texts.spoken, "heard": r.values["heard"]}
        for group in groups
        for r in group
    ]
    tables = {
        "metrics.csv": format_csv(list(speakers[0]), speakers),
        "utterances.csv": format_csv(list(each[0]), each),
        "skipped.csv": skipped_csv(skipped),
    }
    outputs.write_all(tables)
    return Metrics(folder, speakers, each, skipped)
