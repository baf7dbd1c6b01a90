"""Languages as data: how each is pronounced, and which phones stand on each side of a contrast."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from utterlab.errors import UsageError, UtterlabError
from utterlab.files import digest, read_text
from utterlab.phones.contrasts import CONTRAST_NAMES, CONTRASTS, Contrast
from utterlab.phones.ipa import DATA, broad
from utterlab.toml_files import read_toml

_FIELDS: dict[str, type] = {
    "name": str,
    "code": str,
    "aliases": list,
    "espeak": str,
    "pronouncer": str,
    "common": str,
    "units": list,
    "triangle": list,
    "respell": dict,
    "variants": dict,
    "allophones": dict,
    "words": dict,
    "contrasts": dict,
}
_CONTRAST_FIELDS = ("positive", "negative", "with_positive", "with_negative", "without")
# The authors' files do not all use the same names.
_PAPERS_SECTIONS = {"consonant_features": "consonants", "vowel_features": "vowels"}
_PAPERS_CONTRASTS = {"nasality": "nasal", "sonorance": "sonorant", "stridency": "strident", "rounding": "round"}


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    espeak: str
    contrasts: tuple[Contrast, ...]
    pronouncer: str = "espeak"
    aliases: tuple[str, ...] = ()
    common: str = ""  # frequent words, by which a transcript is known to be in this language
    units: tuple[str, ...] = ()
    triangle: tuple[str, ...] = ("i", "a", "u")
    respell: Mapping[str, str] = field(default_factory=dict)
    variants: Mapping[str, str] = field(default_factory=dict)  # pattern to casual form
    allophones: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, list[str]] = field(default_factory=dict)

    def fold(self, label: str) -> str:
        """The phone that a label counts as in this language's contrasts."""
        phone = broad(label)
        return self.allophones.get(phone, phone)

    def pronunciation_digest(self) -> str:
        return digest(self.espeak, self.pronouncer, self.units, self.respell, self.variants, self.words)

    def classes_digest(self) -> str:
        return digest([(sorted(c.positive), sorted(c.negative)) for c in self.contrasts])


@cache
def built_in_languages() -> dict[str, Language]:
    return {path.stem: _read_toml(path) for path in sorted((DATA / "languages").glob("*.toml"))}


@lru_cache(maxsize=256)
def language_code(label: str) -> str:
    """`en` for `English`, `eng` or `en-US`. A label that names no built-in language comes back lower-cased."""
    wanted = unicodedata.normalize("NFKC", label).strip(" .").casefold()
    for code, language in built_in_languages().items():
        names = [name.casefold() for name in (code, language.name, *language.aliases)]
        if wanted in names or re.split("[-_]", wanted)[0] in names:
            return code
    return wanted


def load_language(name_or_file: str | Path) -> Language:
    """A built-in language by code or name, or a user's TOML or JSON file."""
    path = Path(name_or_file)
    if path.suffix.lower() not in (".toml", ".json"):
        built_in = built_in_languages()
        if (code := language_code(str(name_or_file))) not in built_in:
            raise UsageError(f"unknown language '{name_or_file}': use one of {', '.join(built_in)}, or a language file")
        return built_in[code]
    try:
        return _read_toml(path) if path.suffix.lower() == ".toml" else _read_paper_json(path)
    except (OSError, ValueError, re.error) as error:
        raise UtterlabError(f"cannot use the language file {path}: {error}") from error


def _read_toml(path: Path) -> Language:
    data = read_toml(path)
    for key, value in data.items():
        if key not in _FIELDS:
            raise ValueError(f"unknown field '{key}'; the fields are {', '.join(_FIELDS)}")
        if not isinstance(value, _FIELDS[key]):
            raise ValueError(f"'{key}' must be a {_FIELDS[key].__name__}")
    if missing := [key for key in ("name", "espeak") if key not in data]:
        raise ValueError(f"'{missing[0]}' is missing")
    if data.get("pronouncer", "espeak") not in ("espeak", "cmudict", "pinyin"):
        raise ValueError("'pronouncer' must be espeak, cmudict or pinyin")
    for word, forms in data.get("words", {}).items():
        _strings(forms, f"words.{word}")
    for key in ("respell", "variants", "allophones"):
        _strings(list(data.get(key, {}).values()), key)
    for pattern, casual in data.get("variants", {}).items():
        re.sub(pattern, casual, "")
    data |= {key: _strings(data[key], key) for key in ("aliases", "units") if key in data}
    if "triangle" in data:
        data["triangle"] = _triangle(data["triangle"], "triangle")
    data["contrasts"] = _contrasts(data.get("contrasts", {}))
    data.setdefault("code", path.stem)
    return Language(**data)


def _read_paper_json(path: Path) -> Language:
    """The layout of Muller et al.'s released configurations, which list classes but no pronunciations."""
    data = json.loads(read_text(path))
    listed: dict[str, Any] = {}
    for key, other_key in _PAPERS_SECTIONS.items():
        if not isinstance(data, dict) or not isinstance(section := data.get(key, data.get(other_key)), dict):
            raise ValueError(f"'{key}' is missing")
        listed |= {_PAPERS_CONTRASTS.get(name.lower(), name.lower()): classes for name, classes in section.items()}
    # The language is free text, such as "Slovak (Czech MFA model)".
    ending = path.stem.rpartition("_")[2]
    code = language_code(str(data.get("language") or ending).partition("(")[0])
    base = built_in_languages().get(code) or Language(code, code, ending, ())
    unlisted: dict[str, Any] = {name: {"positive": [], "negative": []} for name in CONTRAST_NAMES}
    contrasts = _contrasts(unlisted | listed)
    members = {phone for contrast in contrasts for phone in contrast.positive | contrast.negative}
    return replace(
        base,
        contrasts=contrasts,
        triangle=_triangle(data.get("vowel_triangle", list(base.triangle)), "vowel_triangle"),
        allophones={label: phone for label, phone in base.allophones.items() if label not in members},
    )


def _contrasts(changes: Mapping[str, Any]) -> tuple[Contrast, ...]:
    for name, change in changes.items():
        if name not in CONTRAST_NAMES:
            raise ValueError(f"unknown contrast '{name}'; the contrasts are {', '.join(CONTRAST_NAMES)}")
        if not isinstance(change, dict) or not set(change) <= set(_CONTRAST_FIELDS):
            raise ValueError(f"contrast '{name}' takes only {', '.join(_CONTRAST_FIELDS)}")
    return tuple(_changed(contrast, changes.get(contrast.name, {})) for contrast in CONTRASTS)


def _changed(contrast: Contrast, change: Mapping[str, Any]) -> Contrast:
    lists = {key: frozenset(map(broad, _strings(phones, f"{contrast.name}.{key}"))) for key, phones in change.items()}
    positive, negative = (
        (lists.get(side, usual) | lists.get(f"with_{side}", frozenset())) - lists.get("without", frozenset())
        for side, usual in (("positive", contrast.positive), ("negative", contrast.negative))
    )
    # Two labels that differ only in a diacritic fold to one phone, which then tells the sides nothing.
    return replace(contrast, positive=positive - negative, negative=negative - positive)


def _triangle(value: object, name: str) -> tuple[str, ...]:
    if len(corners := _strings(value, name)) != 3:
        raise ValueError(f"'{name}' must list three vowels")
    return tuple(map(broad, corners))


def _strings(value: object, name: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"'{name}' must list text in quotes")
    return tuple(value)
