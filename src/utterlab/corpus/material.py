"""Telling speech from a held vowel or repeated syllables, by a task's name and its transcript."""

import re
from collections.abc import Iterable
from functools import lru_cache

from utterlab.corpus.types import Material

SUSTAINED_VOWEL_TASK = "sustained vowel"

_SYLLABLES = re.compile(r"(?:[ptkbdg](?:ah?|uh|ə|ʌ)){3,}")
_HELD_VOWEL = re.compile(r"(a)a{2,}h*|(a)a+h+|(i)i{3,}|(e)e{2,}|(u)u{2,}|(o)o{2,}h*|([aiu])[ː:]+")
_CORNER = {"a": "a", "ah": "a", "i": "i", "e": "i", "ee": "i", "u": "u", "o": "u", "oo": "u"}
_SPEECH_TASK_WORD = re.compile(r"words?|sentences?|phrases?|passages?|reading|speech|conversation|hvd|loaded")
_NOT_A_VOWEL = re.compile(r"[b-df-hj-np-tv-z]|iii?|iv", re.IGNORECASE)


@lru_cache(maxsize=256)
def material_of_task(task: str) -> Material:
    """What a task's name says beyond doubt."""
    words = _words(task)
    if any(map(_SPEECH_TASK_WORD.fullmatch, words)):
        return Material.SPEECH
    is_ddk = {"ddk", "amr", "smr", "pataka"} & set(words) or re.search("diadocho|syllable.?rep", task.lower())
    if is_ddk or _SYLLABLES.fullmatch("".join(words)):
        return Material.SYLLABLES
    is_vowel = {"sustained", "phonation", "vowel", "vowels"} & set(words) or re.fullmatch(r"[/\[][aiu]ː?[/\]]", task)
    return Material.VOWEL if is_vowel else Material.SPEECH


def tasks_named_like_vowels(tasks: Iterable[str]) -> set[str]:
    """`A`, `a1` and `I` may be held vowels, unless `B` or `II` shows that they only number the tasks."""
    letters = {task: words[0] for task in set(tasks) if len(words := _words(task)) == 1}
    if any(map(_NOT_A_VOWEL.fullmatch, letters.values())):
        return set()
    return {task for task, letter in letters.items() if letter in ("a", "i", "u")}


def says_words(text: str) -> bool:
    """Unlike `a`, `aaah`, or an instruction such as `say aaah for as long as you can`."""
    words = _words(text)
    is_instruction = any(map(_HELD_VOWEL.fullmatch, words)) or re.search(
        r"/[aiu]ː?/|^\W*(say|hold) \W*ah?\b", text.lower()
    )
    return not is_instruction and any(word not in (*_CORNER, "aa", "ii", "uu", "vowel", "sustained") for word in words)


def material_of(task: str, text: str, stem: str) -> tuple[Material, str]:
    """The kind of material, from the task's name or the transcript, and for a held vowel its corner."""
    letters = "".join(re.findall(r"[\wː:]", text.lower()))
    named = material_of_task(task)
    if named is Material.SYLLABLES or _SYLLABLES.fullmatch(letters):
        return Material.SYLLABLES, ""
    if held := _HELD_VOWEL.fullmatch(letters):
        return Material.VOWEL, _CORNER[held[held.lastindex or 0]]
    if named is Material.VOWEL:
        vowel = next((clue for clue in (letters, *_words(task), *_words(stem)[::-1]) if clue in _CORNER), "")
        return Material.VOWEL, "" if vowel in ("e", "o") else _CORNER.get(vowel, "")
    return Material.SPEECH, ""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_ː]+", text.lower())
