"""Making one sitting of the many rows of a manifest that repeat it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from utterlab.corpus.notes import some
from utterlab.corpus.types import Sitting, Skipped, Utterance
from utterlab.errors import UtterlabError

Results = list[Utterance | Skipped]

_MUST_AGREE = ("group", "aetiology", "severity")


def one_sitting_each(results: Sequence[Utterance | Skipped], dataset: str) -> tuple[Results, list[str]]:
    """What any row says of a sitting holds for all. A score that varies within one is left out, with a note."""
    versions: dict[tuple[str, ...], dict[Sitting, str]] = defaultdict(dict)
    for result in results:
        if result.sitting:
            versions[_key(result.sitting)].setdefault(result.sitting, result.file)
    merged, varying = {}, set()
    for key, files in versions.items():
        values = defaultdict(set)
        for column, value in (score for sitting in files for score in sitting.scores):
            values[column].add(value)
        varying |= {f"'{column}'" for column, seen in values.items() if len(seen) > 1}
        scores = tuple((column, seen.pop()) for column, seen in values.items() if len(seen) == 1)
        sitting = _merged(files)
        merged[key] = replace(sitting, dataset=sitting.dataset or dataset, scores=scores)
    note = f"where the column {some(sorted(varying))} differs between the recordings of one visit, it is left empty"
    return [replace(r, sitting=merged[_key(r.sitting)]) if r.sitting else r for r in results], [note] if varying else []


def _key(sitting: Sitting) -> tuple[str, ...]:
    return (*sitting.person, sitting.visit, sitting.task, sitting.language)


def _merged(files: Mapping[Sitting, str]) -> Sitting:
    """`files` gives, for each version of the sitting, a file that has it."""
    values = dict(vars(next(iter(files))))
    for sitting, file in files.items():
        for name in (field.name for field in fields(Sitting)):
            known, given = values[name], getattr(sitting, name)
            if known and given and known != given and name in _MUST_AGREE:
                raise UtterlabError(
                    f"the speaker '{sitting.speaker}' is both {known} and {given} (see {file}). Give different people "
                    "different names, or tell their visits apart with a visit column"
                )
            values[name] = known or given
    return Sitting(**values)
