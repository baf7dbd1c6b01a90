"""The rules in their order, with those for telephone numbers, addresses, signs and abbreviations."""

import re
import unicodedata

from utterlab.phones.english.amounts import AMOUNTS, MINUS, RANGE
from utterlab.phones.english.dates import BARE_TIME, DATES, TIMES
from utterlab.phones.english.numerals import NUMBER, cardinal, digit_by_digit, ordinal, plural, year_or_cardinal
from utterlab.phones.english.rewriting import rule

# Their point ends no sentence.
_TITLES = {
    "mr": "mister",
    "mrs": "missus",
    "ms": "miz",
    "dr": "doctor",
    "prof": "professor",
    "jr": "junior",
    "sr": "senior",
    "mt": "mount",
    "st": "street",
    "vs": "versus",
    "e.g": "for example",
    "i.e": "that is",
    "approx": "approximately",
}
_ABBREVIATIONS = {"etc": "et cetera", "rd": "road", "appt": "appointment", "dept": "department"}
_SYMBOLS = {"&": "and", "%": "percent", "°": "degrees", "+": "plus", "=": "equals", "@": "at", "×": "times"}
_SYMBOLS |= {"÷": "divided by", "±": "plus or minus", "≤": "at most", "≥": "at least"}
_BEFORE_NUMBERS = {"#": "number", "~": "about", "≈": "about", "<": "less than", ">": "more than"}
_ROMAN = "I II III IV V VI VII VIII IX X XI XII".split()
_POWERS = {"²": "squared", "³": "cubed"}
_TELEPHONE_DIGITS = range(7, 16)


def spelled_out(text: str) -> str:
    """The text with words for its digits, signs and abbreviations. Capitals and other punctuation stay."""
    text = _plain_characters(text)
    for each in (*_ADDRESSES, *(_NUMBERS if re.search("[0-9]", text) else ()), *_SIGNS_AND_ABBREVIATIONS):
        text = each.apply(text)
    return text


def _plain_characters(text: str) -> str:
    if text.isascii():
        return text
    text = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)  # or 1½ would become 11/2
    text = re.sub("(?<=[0-9])º", "°", text)
    text = re.sub(r"(?<=\w)[²³]", lambda match: f" {_POWERS[match[0]]}", text)
    text = unicodedata.normalize("NFKC", text.replace("№", "#"))
    text = re.sub(r"\d", lambda match: str(int(match[0])), text)
    return text.translate(str.maketrans("⁄‐′", "/-'"))


def _telephone(match: re.Match[str]) -> str:
    """Digit by digit, with a pause after each group."""
    groups = re.findall("[0-9]+", match[0])
    if len("".join(groups)) not in _TELEPHONE_DIGITS:
        return match[0]
    return ("plus " if match[0].startswith("+") else "") + ", ".join(map(digit_by_digit, groups))


def _address(match: re.Match[str]) -> str:
    names = {".": " dot ", "/": " slash ", "_": " underscore ", "-": " dash "}
    return re.sub("^www", "w w w", match["address"]).translate(str.maketrans(names))


def _greek_letter(match: re.Match[str]) -> str:
    return unicodedata.name(match[0]).split()[-1].lower()


def _any_of(words: dict[str, str]) -> str:
    return "|".join(map(re.escape, words))


_ADDRESSES = (
    rule(r"(?<![\w.+-])(?P<address>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)", _address),
    rule(r"\b(?:https?://|(?=www\.))(?P<address>[\w-]+(?:[./][\w-]+)+)/?", _address),
    rule(r"(?<![\w.-])(?P<address>(?:[\w-]+\.)+(?:com|org|net|edu|gov|uk))\b", _address),
)
_NUMBERS = (
    *DATES,
    rule(r"(?<![\w.,:+-])(?:\+|0|\((?=[0-9]{2,5}\)))[0-9]+(?:(?:[ -]|\) ?| ?\()[0-9]+)*(?![.,:][0-9])", _telephone),
    rule(r"(?<![\w.,-])(?:1-)?[0-9]{3}(?:([-. ])[0-9]{3}\1|-(?![0-9]{2}[05]0))[0-9]{4}\b", _telephone),
    rule(r"(?<![\w.,-])[0-9]{3,5}(?:-[0-9]{2,5}){2,}\b", _telephone),
    rule(r"(?<![\w.,])[0-9]{10,}(?<!000)\b", _telephone),
    rule(
        r"(?i)\b((?:call|dial|ring|rang|phone|NHS)(?:ed|led|d|ing)? )(999|911|111|112|101)\b",
        lambda match: match[1] + digit_by_digit(match[2]),
    ),
    rule(r"\b(?:[Nn]o\.|Nr\.?) ?(?=[0-9])", "number"),
    rule(rf"({_any_of(_BEFORE_NUMBERS)}) ?(?=[-$£€.]?[0-9])", lambda match: _BEFORE_NUMBERS[match[1]] + " "),
    rule(r"(?<=[0-9]) ?x ?(?=[0-9])|(?<=[0-9])x\b|\bx(?=[0-9])", "times"),
    MINUS,
    RANGE,
    *TIMES,
    *AMOUNTS,
    BARE_TIME,
    rule(r"(?<=[0-9]):(?=[0-9](?![0-9])|[0-9]{3})", "to"),
    rule(r"(?i)\b([0-9]{1,9})(?:st|nd|rd|th)\b", lambda match: ordinal(int(match[1]))),
    rule(r"(?i)\b([0-9]{1,3}0)'?s\b", lambda match: plural(year_or_cardinal(match[1]))),
    rule(r"(?i)\b([0-9]+(?:\.[0-9]+)?)k\b", lambda match: f"{cardinal(match[1])} K"),
    rule(NUMBER, lambda match: year_or_cardinal(match[0])),
)
_SIGNS_AND_ABBREVIATIONS = (
    rule(
        rf"\b((?i:type|stage|grade|class|phase|part|chapter|level|war) )({'|'.join(_ROMAN[1:])})\b",
        lambda match: match[1] + cardinal(str(_ROMAN.index(match[2]) + 1)),
    ),
    rule(r"(?<![^\W\d])[α-ωΔΩ](?![^\W\d])", _greek_letter),
    rule(r"\b((?:on|in|at|to|down) [A-Z][a-z]+) St(?=\. [A-Z])", r"\1 street"),
    rule(r"\bSt\.? (?=[A-Z])", "saint"),
    rule(rf"(?<![\w'])((?ai:{_any_of(_TITLES)}))(?![\w'])(?:\.(?!\.))?", lambda match: _TITLES[match[1].lower()]),
    rule(rf"(?<![\w'])((?ai:{_any_of(_ABBREVIATIONS)}))(?![\w'])", lambda match: _ABBREVIATIONS[match[1].lower()]),
    rule(_any_of(_SYMBOLS), lambda match: f" {_SYMBOLS[match[0]]} "),
)
