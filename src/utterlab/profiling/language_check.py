"""Giving each sitting its language, and leaving out those whose transcripts are plainly in another."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from utterlab.corpus.textgrid import read_alignment
from utterlab.corpus.types import Corpus, Material, Sitting, Skipped, Utterance
from utterlab.errors import UnusableFileError, UtterlabError
from utterlab.files import read_text
from utterlab.phones.identify import UNKNOWN_LANGUAGE, could_be_english, other_language
from utterlab.phones.languages import Language, built_in_languages, load_language

_log = logging.getLogger(__name__)
_TEXTGRIDS_READ = 12  # of a sitting; more would slow the start of a large run


@dataclass
class _Evidence:
    """What shows the language of one or more sittings."""

    texts: list[str] = field(default_factory=list)
    aligned_texts: list[str] = field(default_factory=list)  # of utterances that came with their phones
    phones: list[str] = field(default_factory=list)


def with_languages(corpus: Corpus, named: Language | None) -> tuple[Corpus, dict[str, Language]]:
    """The corpus's own language labels hold; `named` stands in where it has none, and English after that."""
    default = named or load_language("en")
    available = built_in_languages() | {default.code: default}

    def placed(sitting: Sitting) -> Sitting:
        return replace(sitting, language=sitting.language or default.code)

    sittings = by_sitting(replace(u, sitting=placed(u.sitting)) for u in corpus.utterances)
    codes = sorted({sitting.language for sitting in sittings})
    if named and codes and named.code not in codes:
        raise UtterlabError(f"--language is {named.code}, but the corpus says that it is in {', '.join(codes)}")
    assumed = {placed(u.sitting) for u in corpus.utterances if not (named or u.sitting.language)}
    skipped = [replace(item, sitting=item.sitting and placed(item.sitting)) for item in corpus.skipped]
    utterances: list[Utterance] = []
    problems = _problems(sittings, available, assumed)
    for sitting, group in sittings.items():
        if sitting in problems:
            skipped += [Skipped(utterance.file, problems[sitting], sitting) for utterance in group]
        else:
            utterances += group
    for note in corpus.notes:
        _log.warning(note)
    used = {code: available[code] for code in sorted({utterance.sitting.language for utterance in utterances})}
    return replace(corpus, utterances=tuple(utterances), skipped=tuple(skipped)), used


def by_sitting(utterances: Iterable[Utterance]) -> dict[Sitting, list[Utterance]]:
    """Group utterances, keeping their order."""
    groups = defaultdict(list)
    for utterance in utterances:
        groups[utterance.sitting].append(utterance)
    return groups


def _problems(
    sittings: Mapping[Sitting, list[Utterance]], available: Mapping[str, Language], assumed: set[Sitting]
) -> dict[Sitting, str]:
    """`assumed` are the sittings that are taken to be English because nobody said otherwise."""
    evidence = {sitting: _evidence_of(utterances) for sitting, utterances in sittings.items()}
    problems: dict[Sitting, str] = {}
    pools: dict[object, list[Sitting]] = defaultdict(list)
    for sitting in sittings:
        # One speaker's few words may not show the language, where the whole dataset's do.
        for key in (sitting, (sitting.dataset, sitting.language)):
            pools[key].append(sitting)
    for pool in pools.values():
        code = pool[0].language
        if code not in available:
            problem = f"the language '{code}' is not built in; give a language file with --language"
        elif seems := _seems([evidence[sitting] for sitting in pool], available[code], assumed.issuperset(pool)):
            problem = f"the transcripts seem to be in {seems}, not {available[code].name}; set --language"
        else:
            continue
        problems |= dict.fromkeys(pool, problem)
    return problems


def _seems(pool: Sequence[_Evidence], language: Language, is_assumed: bool) -> str:
    """The other language that the evidence points to, if any."""
    if seems := other_language((text for one in pool for text in one.texts), language):
        return seems
    # Given phones need no dictionary, so their words may rightly be nonwords or pinyin. The user's word then stands.
    seems = other_language((text for one in pool for text in one.aligned_texts), language) if language.common else ""
    if not is_assumed:
        return "" if seems == UNKNOWN_LANGUAGE else seems
    return seems or ("" if could_be_english([phone for one in pool for phone in one.phones]) else UNKNOWN_LANGUAGE)


def _evidence_of(utterances: Sequence[Utterance]) -> _Evidence:
    evidence = _Evidence([utterance.text for utterance in utterances if not utterance.textgrid])
    aligned = [(u, u.textgrid) for u in utterances if u.textgrid and u.material is Material.SPEECH]
    for utterance, textgrid in aligned[:_TEXTGRIDS_READ]:
        with suppress(UnusableFileError, OSError):  # it is reported when the utterance is measured
            alignment = read_alignment(textgrid, utterance.speaker_tier)
            evidence.phones += [phone.label for phone in alignment.phones]
            words = " ".join(word.label for word in alignment.words)
            evidence.aligned_texts.append(words or utterance.text or read_text(utterance.audio.with_suffix(".txt")))
    return evidence
