"""The one corpus reader."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath

from utterlab.corpus.annotations import TranscriptFiles, annotated
from utterlab.corpus.layouts import LAYOUTS
from utterlab.corpus.layouts.source import Source
from utterlab.corpus.matching import SheetIndex, speakers_from_paths
from utterlab.corpus.settings import load_settings
from utterlab.corpus.sheet import SittingReader, read_sheet
from utterlab.corpus.table import Row
from utterlab.corpus.transcript import SUSTAINED_VOWEL_TASK, material_of
from utterlab.corpus.types import Corpus, Entry, Material, Sitting, Skipped, Utterance
from utterlab.errors import UnusableFileError, UtterlabError

_NOTED_ROWS = 5


def read_corpus(
    path: str | Path,
    *,
    settings: str | Path | None = None,
    participant: str = "",
    realign: bool = False,
    transcribed: bool = True,
) -> Corpus:
    """Read a folder, a recording or a manifest.

    `realign` passes over phone boundaries in TextGrids. Without `transcribed`, no transcript is read at all.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user gave it)
    if not path.exists():
        raise UtterlabError(f"{path} does not exist")
    root = path if path.is_dir() else path.parent
    source = Source(path, load_settings(Path(settings) if settings else None, root))
    entries = next(found for layout in LAYOUTS if (found := layout(source)) is not None)
    candidates = _transcript_candidates(source, entries) if transcribed else []
    transcripts = TranscriptFiles(candidates, passages=source.settings.passage)
    entries, notes = _with_speakers(entries, source, transcripts)
    entries = entries if transcribed else [replace(entry, text=None) for entry in entries]

    # A corpus that lists its own texts may hold annotations of other kinds.
    lists_texts = entries and all(entry.text or entry.problem for entry in entries)
    orphans = transcripts.orphans if path.is_dir() and not lists_texts else []
    results: list[Utterance | Skipped] = [
        Skipped(source.name(orphan), "there is no recording of the same name") for orphan in orphans
    ]
    if not entries and not results:
        raise UtterlabError(f"{path} holds no recordings")
    reader = SittingReader((entry.fields for entry in entries), source.settings)
    for entry in entries:
        sitting = reader.read(entry.speaker, Row(entry.where or entry.file, dict(entry.fields)))
        results += _utterances(entry, sitting, transcripts, participant or source.settings.participant, realign)
    results = _one_sitting_each(results, root.name)
    return Corpus(
        _with_unique_ids([result for result in results if isinstance(result, Utterance)]),
        tuple(result for result in results if isinstance(result, Skipped)),
        (*notes, *reader.notes),
    )


def _transcript_candidates(source: Source, entries: Sequence[Entry]) -> list[Path]:
    """The corpus's files, and those beside any recording that a manifest lists elsewhere."""
    elsewhere = {entry.audio.parent for entry in entries} - {path.parent for path in source.files}
    beside = [path for folder in elsewhere if folder.is_dir() for path in sorted(folder.iterdir())]
    unwanted = {path for entry in entries for path in entry.not_transcripts}
    return [path for path in (*source.files, *beside) if path not in unwanted]


def _with_speakers(entries: list[Entry], source: Source, transcripts: TranscriptFiles) -> tuple[list[Entry], list[str]]:
    # A sheet beside a single recording is about its folder; a sheet given as the corpus is already read.
    rows = (
        []
        if source.path.stem.lower() == "speakers" and source.path.is_file()
        else read_sheet(source.root, source.settings)
    )
    index = SheetIndex(rows)
    entries = [index.apply(entry) for entry in entries]
    if rows and not any(entry.where for entry in entries):
        # The folder may be one speaker's own, named as in the sheet.
        entries = [own if (own := index.apply(replace(e, speaker=source.root.name))).where else e for e in entries]
    unlisted = {entry.file for entry in entries if rows and not entry.fields.get("speaker") and not entry.problem}
    if len(entries) > 1:
        stray = {e.file for e in entries if e.file in unlisted and not e.speaker and "/" not in e.file}
        problem = "no row of the speakers sheet fits this file's name"
        entries = [replace(e, speaker="?", problem=problem) if e.file in stray else e for e in entries]

    one_passage = all(e.text is None and transcripts.passage(e.audio) for e in entries if not e.speaker)
    name = source.path.stem if source.path.is_file() else source.root.name
    entries, notes = speakers_from_paths(entries, name, one_passage)
    if missing := sorted({entry.speaker for entry in entries if entry.file in unlisted and not entry.problem}):
        notes.append(f"the speakers sheet has no row for {_some(missing)}")
    if len(entries) > 1 and (unused := [f"{row.where} ('{row.cells['speaker']}')" for row in index.unused()]):
        notes.append(f"no recording was found for {_some(unused)}")
    return entries, notes


def _some(items: Sequence[str]) -> str:
    return "; ".join(items[:_NOTED_ROWS]) + (f" and {len(items) - _NOTED_ROWS} more" if items[_NOTED_ROWS:] else "")


def _utterances(
    entry: Entry, sitting: Sitting, transcripts: TranscriptFiles, participant: str, realign: bool
) -> list[Utterance | Skipped]:
    file = entry.file if entry.end is None else f"{entry.file} [{entry.start:g}-{entry.end:g} s]"
    name = entry.id or entry.audio.stem
    whole = Utterance(name, file, sitting, entry.audio, start=entry.start, end=entry.end, channel=entry.channel)
    try:
        if entry.problem or not entry.audio.is_file():
            raise UnusableFileError(entry.problem or "the file does not exist")
        if entry.end is not None and entry.end <= entry.start:
            raise UnusableFileError("its end time is not after its start time")
        if material_of(sitting.task, "", "")[0] is not Material.SPEECH:
            # What is written for such a task is an instruction more often than words.
            return [_with_material(replace(whole, text=entry.text or transcripts.text_beside(entry.audio) or ""))]
        found = annotated(whole, entry.text, transcripts, participant, realign)
    except UnusableFileError as error:
        return [Skipped(file, str(error), sitting)]
    except OSError as error:
        return [Skipped(file, f"its transcript cannot be opened: {error.strerror}", sitting)]
    return [_with_material(item) if isinstance(item, Utterance) else item for item in found]


def _with_material(utterance: Utterance) -> Utterance:
    sitting = utterance.sitting
    material, vowel = material_of(sitting.task, utterance.text, utterance.audio.stem)
    if material is Material.SPEECH:
        return utterance
    if material_of(sitting.task, "", "")[0] is Material.VOWEL:
        sitting = replace(sitting, task=SUSTAINED_VOWEL_TASK)  # /a/, /i/ and /u/ make one triangle
    return replace(utterance, sitting=sitting, material=material, text=vowel, textgrid=None)


def _one_sitting_each(results: list[Utterance | Skipped], dataset: str) -> list[Utterance | Skipped]:
    """Rows of a manifest repeat their sitting. What any says of it holds for all; a score that varies is dropped."""

    def key(sitting: Sitting) -> tuple[str, ...]:
        return (*sitting.person, sitting.visit, sitting.task, sitting.language)

    merged: dict[tuple[str, ...], Sitting] = {}
    for result in results:
        if result.sitting:
            sitting = result.sitting
            merged[key(sitting)] = _merged(merged.get(key(sitting), sitting), sitting, result.file)
    merged = {name: replace(sitting, dataset=sitting.dataset or dataset) for name, sitting in merged.items()}
    return [replace(r, sitting=merged[key(r.sitting)]) if r.sitting else r for r in results]


def _merged(first: Sitting, second: Sitting, file: str) -> Sitting:
    if first == second:
        return first
    values = {}
    for field in fields(Sitting):
        a, b = getattr(first, field.name), getattr(second, field.name)
        if a and b and a != b and field.name in ("group", "aetiology", "severity"):
            raise UtterlabError(
                f"the speaker '{first.speaker}' is both {a} and {b} (see {file}). Give different people different "
                "names, or tell their visits apart with a visit column"
            )
        values[field.name] = a or b
    scores = tuple(score for score in first.scores or second.scores if score in (second.scores or first.scores))
    return replace(Sitting(**values), scores=scores)


def _with_unique_ids(utterances: list[Utterance]) -> tuple[Utterance, ...]:
    """Where a speaker's names collide, even just in case, the folders and then a number tell them apart."""

    def key(utterance: Utterance) -> tuple[str, str]:
        return utterance.sitting.speaker.casefold(), utterance.id.casefold()

    unique = {(u.sitting, u.audio, u.start, u.end, u.channel): u for u in utterances}
    ordered = sorted(unique.values(), key=lambda u: (u.file.partition(" [")[0], u.start, u.id))
    counts, taken, result = Counter(map(key, ordered)), set(), []
    for utterance in ordered:
        if counts[key(utterance)] > 1:
            folders = PurePosixPath(utterance.file).parent.parts
            kept = [folder for folder in folders if folder not in (utterance.sitting.speaker, "/", "..")]
            base, number = "_".join([*kept, utterance.id]), 1
            utterance = replace(utterance, id=base)
            while key(utterance) in taken or counts[key(utterance)] == 1:
                utterance = replace(utterance, id=f"{base}-{(number := number + 1)}")
        taken.add(key(utterance))
        result.append(utterance)
    return tuple(result)
