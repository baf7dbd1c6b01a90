"""What goes beside the audio: its words, timed events, a TextGrid and a CHAT transcript."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from utterlab.corpus.textgrid import format_textgrid
from utterlab.corpus.types import Interval
from utterlab.phones.stressed import unstressed
from utterlab.simulation.text import pause_length
from utterlab.voice.script import WORD_ERRORS, Item, Kind
from utterlab.voice.synthesis import Event

_ERROR_CODES = {
    Kind.PHONEMIC_PARAPHASIA: "p:n",
    Kind.SEMANTIC_PARAPHASIA: "s:r",
    Kind.NEOLOGISM: "n:k",
    Kind.PERSEVERATION: "s:per",
    Kind.STEREOTYPY: "s:ur",
    Kind.DROPPED_ENDING: "m",
    Kind.PARAGRAMMATISM: "s:r:gc",
}
_IN_IPA = (Kind.PHONEMIC_PARAPHASIA, Kind.NEOLOGISM, Kind.APPROACH, Kind.JARGON)


def spoken_words(events: Iterable[Event]) -> str:
    return " ".join(event.item.text for event in events if event.item.text)


def intended_words(items: Iterable[Item]) -> str:
    return " ".join(item.target or item.text for item in items if item.stands_for_a_word)


def as_dictionary(event: Event) -> dict[str, object]:
    item = event.item
    about = {
        "text": item.text,
        "target": item.target,
        "error": item.kind in WORD_ERRORS,
        "length": item.kind is Kind.PAUSE and ("short", "medium", "long")[pause_length(item.seconds)],
        "phones": [{"phone": label, "start": start, "end": end} for start, end, label in event.phones],
    }
    return {"type": item.kind.value, "start": event.start, "end": event.end} | {
        key: value for key, value in about.items() if value
    }


def as_textgrid(events: Sequence[Event], seconds: float) -> str:
    timed = [event for event in events if event.end > event.start]
    tiers = {
        "words": [Interval(e.start, e.end, e.item.text) for e in timed if e.item.text],
        "phones": [phone for event in timed for phone in event.phones],
        "events": [Interval(e.start, e.end, e.item.kind.value) for e in timed if e.item.kind is not Kind.WORD],
    }
    return format_textgrid(tiers, 0, seconds)


def as_chat(events: Sequence[Event], media: str, comment: str) -> str:
    lines = [f"*PAR:\t{words} \x15{start * 1000:.0f}_{end * 1000:.0f}\x15" for start, end, words in coded_lines(events)]
    header = f"@Media:\t{re.sub(r'[,]', '_', ' '.join(media.split()))}, audio"
    return chat_file({"PAR": "Participant"}, [header, f"@Comment:\t{' '.join(comment.split())}", *lines])


def chat_file(roles: Mapping[str, str], lines: Iterable[str]) -> str:
    participants = ", ".join(f"{code} {role}" for code, role in roles.items())
    ids = (f"@ID:\teng|utterlab|{code}|||||{role}|||" for code, role in roles.items())
    return "\n".join(
        ["@UTF8", "@Begin", "@Languages:\teng", f"@Participants:\t{participants}", *ids, *lines, "@End", ""]
    )


def coded_lines(events: Sequence[Event]) -> Iterator[Interval]:
    """Each sentence with its CHAT codes."""
    for _, group in groupby(events, lambda event: event.sentence):
        sentence = list(group)
        if said := [event for event in sentence if event.phones]:
            items = [event.item for event in sentence if said[0].start <= event.start or not event.item.seconds]
            end = "+..." if items[-1].kind is Kind.ABANDONED else said[-1].mark.replace(",", ".")
            yield Interval(said[0].start, said[-1].end, f"{_chat_words(items)} {end}")


def _chat_words(items: list[Item]) -> str:
    codes, retraced = [], []
    for item, following in zip(items, [*items[1:], Item(Kind.PAUSE)], strict=True):
        if item.kind is not Kind.RETRACING:
            codes.append(_chat_code(item))
            continue
        retraced.append(item.text)
        if following.kind is not Kind.RETRACING:
            codes.append(f"<{' '.join(retraced)}> [//]" if retraced[1:] else f"{retraced[0]} [//]")
            retraced = []
    return " ".join(filter(None, codes))


def _chat_code(item: Item) -> str:
    kind, text = item.kind, item.text
    if kind in _IN_IPA:
        text = "".join(map(unstressed, item.phones)) + "@u"
    if kind is Kind.PROLONGATION:
        starts_held = item.sounds[0].hold_seconds and re.match("(?i)sh|th|[^aeiou]", text)
        cut = (starts_held or re.search("(?i)[aeiouy]+|$", text)).end()  # type: ignore[union-attr]
        text = f"{text[:cut]}:{text[cut:]}"
    if kind in _ERROR_CODES:
        target = f" [: {item.target}]" if item.target else ""
        return f"{text.replace(' ', '_')}{target} [* {_ERROR_CODES[kind]}]"
    if kind in (Kind.PAUSE, Kind.STALL):
        return f"({'.' * (pause_length(item.seconds) + 1)})"
    forms = {
        Kind.FILLER: f"&-{text}",
        Kind.FALSE_START: f"&+{text}",
        Kind.REPETITION: f"{text} [/]",
        Kind.APPROACH: f"{text} [//]",
        Kind.OMISSION: f"0{item.target}",
        Kind.BREATH: "&=inhales",
    }
    return forms.get(kind, text)
