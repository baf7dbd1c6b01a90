"""Money, measures, fractions and ranges."""

import re

from utterlab.phones.english.numerals import NUMBER, WHOLE, cardinal, ordinal, plural
from utterlab.phones.english.rewriting import rule

_CURRENCIES = {
    "$": ("dollar", "cent"),
    "£": ("pound", "penny"),
    "€": ("euro", "cent"),
    "¥": ("yen", "sen"),
    "₹": ("rupee", "paisa"),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
# The first word takes the plural. Units of one letter count only in the case shown, since 5G is no weight.
_UNITS = {
    **{"kg": "kilogram", "g": "gram", "mg": "milligram", "mcg": "microgram", "μg": "microgram", "ug": "microgram"},
    **{"lb": "pound", "lbs": "pound", "oz": "ounce", "tsp": "teaspoon", "tbsp": "tablespoon"},
    **{"l": "liter", "L": "liter", "dl": "deciliter", "ml": "milliliter", "mmol": "millimole", "kcal": "kilocalorie"},
    **{"km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "ft": "foot"},
    **{"μm": "micrometer", "μl": "microliter", "μmol": "micromole", "μs": "microsecond", "μv": "microvolt"},
    **{"h": "hour", "hr": "hour", "hrs": "hour", "min": "minute", "mins": "minute", "sec": "second", "secs": "second"},
    **{"ms": "millisecond", "yr": "year", "yrs": "year", "wk": "week", "wks": "week", "db": "decibel"},
    **{"mph": "mile per hour", "kph": "kilometer per hour", "bpm": "beat per minute", "mmhg": "millimeter of mercury"},
    **{"°c": "degree Celsius", "°f": "degree Fahrenheit", "°": "degree", "p": "penny", "¢": "cent"},
}
_UNIT = "|".join(unit if len(unit) == 1 else f"(?i:{unit})" for unit in _UNITS)
_PERIODS = "day|week|month|year|hour|minute|second|dose"
_SIGNS = "".join(_CURRENCIES)
_SCALE = r"(?P<scale>(?i:k|m|bn?| thousand| [mb]illion| trillion)\b)?"
_SCORE_SCALES = (10, 20, 30, 50, 100)
_RANGE_END = rf"[{_SIGNS}]?{NUMBER}(?:[:/][0-9]+)?(?:%|st|nd|rd|th|s|k| ?[AaPp]\.?[Mm]\.?| ?(?:{_UNIT}))?"


def _range(match: re.Match[str]) -> str:
    if match["more"]:  # a code, or a stutter
        return match[0]
    first, last = match["first"], match["last"]
    if first[0] in _SIGNS and last[0] not in _SIGNS:
        first, last = first[1:], first[0] + last
    return f"{first} to {last}"


def _money(match: re.Match[str]) -> str:
    major, minor = _CURRENCIES[match["sign"]]
    whole, _, fraction = match["number"].partition(".")
    if scale := (match["scale"] or "").strip().lower():
        return f"{cardinal(match['number'])} {_SCALES.get(scale, scale)} {plural(major)}"
    if fraction and len(fraction) != 2:
        return f"{cardinal(match['number'])} {plural(major)}"
    counts = {major: whole.lstrip("0"), minor: fraction.lstrip("0")}
    said = [f"{cardinal(count)} {noun if count == '1' else plural(noun)}" for noun, count in counts.items() if count]
    return " ".join(said) or f"zero {plural(major)}"


def _unit_name(unit: str) -> str:
    return _UNITS.get(unit.casefold(), unit)


def _measure(match: re.Match[str]) -> str:
    """A fraction's digits are left for its own rule."""
    noun, *rest = _unit_name(match["unit"]).split()
    number, over = match["number"], match["over"]
    is_fraction_of_one = bool(over) and len(over + number) == 3 and not match["whole"]
    is_singular = match["article"] or is_fraction_of_one or (number == "1" and not over)
    count = over + number if over else cardinal(number)
    per = [f"per {_unit_name(unit)}" for unit in match["per"].split("/")[1:]]
    words = [match["article"], match["whole"], count, noun if is_singular else plural(noun), *rest, *per]
    return " ".join(word.strip() for word in words if word)


def _fraction(match: re.Match[str]) -> str:
    """Also a score such as 7/10, and a pair such as a blood pressure."""
    top, bottom = int(match["top"]), int(match["bottom"])
    lead = (match["article"] or "") + (match["whole"] or "")
    if (top, bottom) in ((24, 7), (50, 50), (20, 20), (9, 11)):
        return f"{lead}{top} {bottom}"
    if top <= bottom and (bottom in _SCORE_SCALES or top in (0, bottom)):
        return f"{lead}{top} out of {bottom}"
    if top > bottom or bottom > 16:
        return f"{lead}{cardinal(match['top'])} over {cardinal(match['bottom'])}"
    part = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom)
    if top > 1:
        said = f"{top} {plural(part)}"
    elif bottom == 2 and not lead and re.compile(" (?:an?|of|the)\\b").match(match.string, match.end()):
        said = part
    else:
        said = f"{'an' if part.startswith('e') else 'a'} {part}"
    return f"{lead}and {said}" if match["whole"] else said


RANGE = rule(
    rf"(?<![\w.,:/{_SIGNS}-])(?P<first>{_RANGE_END})(?:[-–]| – | - (?![0-9. ]+=))(?P<last>{_RANGE_END})"
    r"(?P<more>(?:[-–][0-9]+)*)",
    _range,
)
MINUS = rule(rf"(?:(?<![^\s(\[=:,/\"“])[-–]|−)(?=[{_SIGNS}]?\.?[0-9])|(?<=[0-9] )[-−](?= [0-9. ]+=)", "minus ")
AMOUNTS = (
    rule(rf"(?<![0-9])(?P<sign>[{_SIGNS}]) ?(?P<number>{NUMBER}){_SCALE}", _money),
    rule(rf"(?<![0-9])(?<![0-9][.,])(?P<number>{NUMBER}){_SCALE} ?(?P<sign>[{_SIGNS}])", _money),
    rule(r"\b([1-7])' ?(1[01]|[0-9])(?:\"|''|”)", r"\1 foot \2"),
    rule(
        rf"(?P<article>\b[Aa]n? )?(?<![\w])(?:(?P<whole>[0-9]+ )?(?P<over>[0-9]+/))?(?P<number>{NUMBER})"
        rf" ?(?P<unit>{_UNIT})(?![^\W\d]|['-]\w|\.[a-z])(?P<per>(?:/(?:{_PERIODS}|{_UNIT})\b)*)",
        _measure,
    ),
    rule(
        rf"(?P<article>\b[Aa]n? )?(?<![\w/.,])(?P<whole>{WHOLE} )?(?P<top>[0-9]{{1,4}})/(?P<bottom>[0-9]{{1,4}})"
        r"(?:(?:rd|th)s?\b)?(?![0-9]|[/.][0-9])",
        _fraction,
    ),
    rule(rf"(?<=\w)/(?=(?:{_PERIODS})\b)", "per"),
)
