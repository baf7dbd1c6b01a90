"""From a corpus to examples: stretches short enough to train on, each with what is said in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from utterlab.cloning.takes import Take, gather
from utterlab.corpus.audio import fingerprint, load_audio
from utterlab.corpus.types import Material, Skipped, Utterance
from utterlab.files import digest
from utterlab.jobs import Workers
from utterlab.profiling.run import Run
from utterlab.recognition.errors import normalised
from utterlab.recognition.padding import WINDOW_SECONDS


@dataclass(frozen=True)
class Example:
    utterance: Utterance
    start: float
    end: float
    text: str
    takes: tuple[Take, ...] = ()  # the same speech with its phones, for a cloner

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def person(self) -> tuple[str, str]:
        return self.utterance.sitting.person

    @property
    def language(self) -> str:
        return self.utterance.sitting.language

    @property
    def words(self) -> str:
        return normalised(self.text, self.language)

    @property
    def key(self) -> str:
        """Changes with the audio or the text."""
        return digest(fingerprint(self.utterance.audio), self.start, self.end, self.utterance.channel, self.text)

    @property
    def stretch(self) -> Utterance:
        return replace(self.utterance, start=self.start, end=self.end, text=self.text)

    def samples(self) -> np.ndarray:
        return load_audio(self.utterance.audio, self.start, self.end, self.utterance.channel).samples


def seconds_of(examples: Iterable[Example]) -> float:
    return sum(example.seconds for example in examples)


def by_person(examples: Iterable[Example]) -> dict[tuple[str, str], list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.person].append(example)
    return dict(sorted(groups.items()))


def transcribed(utterances: Sequence[Utterance]) -> tuple[list[Utterance], list[Skipped]]:
    def problem(utterance: Utterance) -> str:
        if utterance.material is not Material.SPEECH:
            return "a held vowel or repeated syllables are not words"
        if not normalised(utterance.text, utterance.sitting.language):
            return "the transcript has no words" if utterance.text else "there is no transcript"
        return ""

    problems = list(map(problem, utterances))
    return (
        [u for u, reason in zip(utterances, problems, strict=True) if not reason],
        [Skipped(u.file, reason, u.sitting) for u, reason in zip(utterances, problems, strict=True) if reason],
    )


def checked_examples(
    run: Run, utterances: Sequence[Utterance], workers: Workers
) -> tuple[list[Example], list[Skipped]]:
    """Aligning finds wrong transcripts, and where to cut a recording that is too long or holds another voice."""
    usable, skipped = transcribed(utterances)
    gathered, takes = gather(run, usable, workers), defaultdict(list)
    for take in gathered.takes:
        takes[take.utterance].append(take)
    examples = []
    for speech in gathered.speeches:
        for (utterance, mismatched), record in zip(speech.kept, speech.records(), strict=True):
            own, (start, end) = takes[utterance], record.extent
            if end - start > WINDOW_SECONDS or mismatched or record.turns or utterance.turns:
                examples += [Example(utterance, take.start, take.end, take.text, (take,)) for take in own]
            elif own:
                examples.append(Example(utterance, start, end, utterance.text, tuple(own)))
    return examples, skipped + gathered.skipped
