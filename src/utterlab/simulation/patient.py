"""Patients as data: ratings from 0 to 4, in TOML files."""

import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from utterlab.errors import UsageError, UtterlabError, require_within
from utterlab.phones.contrasts import CONTRAST_NAMES
from utterlab.simulation.text import refuse_other_scripts
from utterlab.toml_files import read_toml
from utterlab.voice.habits import Habits

PRESETS = Path(__file__).parent / "patients"

# The 27 features of APROCSA (Casilio et al. 2019), in its order.
APROCSA = (
    *("anomia", "abandoned_utterances", "empty_speech", "semantic_paraphasias", "phonemic_paraphasias", "neologisms"),
    *("jargon", "perseverations", "stereotypies_and_automatisms", "short_and_simplified_utterances"),
    *("omission_of_bound_morphemes", "omission_of_function_words", "paragrammatism", "pauses_between_utterances"),
    *("pauses_within_utterances", "halting_and_effortful", "reduced_speech_rate", "retracing", "false_starts"),
    *("conduite_d_approche", "target_unclear", "meaning_unclear", "off_topic", "expressive_aphasia"),
    *("apraxia_of_speech", "dysarthria", "overall_communication_impairment"),
)
# APROCSA does not rate these, so unless a file does, each follows the feature beside it.
FOLLOWERS = {
    "fillers": "pauses_within_utterances",
    "repetitions": "retracing",
    "prolongations": "halting_and_effortful",
}
MOTOR = (
    *("imprecise_consonants", "distorted_vowels", "irregular_breakdowns", "hypernasality", "breathiness", "strain"),
    *("monopitch", "erratic_pitch", "tremor", "monoloudness", "erratic_loudness", "reduced_loudness", "slow_rate"),
    *("short_rushes", "equal_stress", "short_phrases", "audible_inspiration"),
)
_TABLES = {"ratings": (*APROCSA, *FOLLOWERS), "motor": MOTOR, "contrasts": CONTRAST_NAMES}
_FIELDS = ("name", "description", "severity", "stereotypy", "based_on", *_TABLES)
_DEFAULT_SEVERITY, _DEFAULT_STEREOTYPY = 0.6, "oh dear"
HIGHEST_RATING = 4.0
HIGHEST_LEVEL = 7.0  # the presets are tuned to go on worsening past the scale's end, up to severity 1


@dataclass(frozen=True)
class Timing:
    """Measured on a real speaker. Each that is known replaces what the ratings would give."""

    phones_per_second: float | None = None
    paused_share: float | None = None  # of the gaps between words
    words_per_minute: float | None = None


@dataclass(frozen=True)
class Patient:
    name: str
    severity: float
    levels: Mapping[str, float]  # the ratings at this severity, which pass 4 only in a preset
    stereotypy: str = _DEFAULT_STEREOTYPY
    timing: Timing = field(default_factory=Timing)
    habits: Habits = field(default_factory=Habits)

    def __getitem__(self, feature: str) -> float:
        return self.levels.get(feature, 0.0)


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_patient(name: str | Path, severity: float | None = None) -> Patient:
    """A preset, a file, or several joined by `+`. Without a severity, each part keeps its own."""
    require_within(severity=(severity, 0, 1))
    parts = [str(name)] if Path(name).is_file() else str(name).split("+")
    return combined([_load(part.strip(), severity) for part in parts])


def combined(patients: Sequence[Patient]) -> Patient:
    """Each feature at the highest level that any of them has."""
    levels: dict[str, float] = defaultdict(float)
    for patient in patients:
        levels |= {feature: max(level, levels[feature]) for feature, level in patient.levels.items()}
    stereotypy = max(patients, key=lambda patient: patient["stereotypies_and_automatisms"]).stereotypy
    name = "+".join(patient.name for patient in patients)
    return Patient(name, max(patient.severity for patient in patients), dict(levels), stereotypy, patients[-1].timing)


def with_habits(patient: Patient, habits: Habits) -> Patient:
    own = {feature: min(max(level, patient[feature]), HIGHEST_LEVEL) for feature, level in habits.ratings.items()}
    return replace(patient, levels={**patient.levels, **own}, habits=habits)


def _at_severity(patient: Patient, severity: float | None, highest: float) -> Patient:
    if severity is None:
        return patient
    levels = {name: min(level * severity / patient.severity, highest) for name, level in patient.levels.items()}
    return Patient(patient.name, severity, levels, patient.stereotypy)


def are_presets(names: str) -> bool:
    """Whether these are built-in patients, in any case, joined by `+`."""
    return {name.strip().lower() for name in names.split("+")} <= set(preset_names())


def _load(name: str, severity: float | None) -> Patient:
    is_preset = name.lower() in preset_names()
    path = PRESETS / f"{name.lower()}.toml" if is_preset else Path(name)
    if not path.is_file():
        raise UsageError(f"unknown patient '{name}': use a .toml file, or one of {', '.join(preset_names())}")
    try:
        patient = _validated(read_toml(path), path.stem)
    except (ValueError, UsageError) as error:
        raise UtterlabError(f"cannot use the patient file {path}: {error}") from error
    return _at_severity(patient, severity, HIGHEST_LEVEL if is_preset else HIGHEST_RATING)


def _validated(data: dict[str, Any], name: str) -> Patient:
    if not data:
        raise ValueError("it is empty")
    _check_names(data, _FIELDS, "")
    for key in ("name", "description", "stereotypy", "based_on"):
        if not isinstance(data.get(key, ""), str):
            raise ValueError(f"'{key}' must be text in quotes")
    if "based_on" in data and not are_presets(data["based_on"]):
        raise ValueError(f"'based_on' must name presets, joined by +: {', '.join(preset_names())}")
    severity = data.get("severity")
    if severity is not None and not (_is_number(severity) and 0 < severity <= 1):
        raise ValueError("'severity' must be a number above 0 and up to 1, without quotes")
    if "based_on" in data:
        base = load_patient(data["based_on"], severity)
    else:
        base = Patient("", severity or _DEFAULT_SEVERITY, {})
    stereotypy = data.get("stereotypy", base.stereotypy)
    if not any(map(str.isalpha, stereotypy)) or len(stereotypy) > 60:
        raise ValueError("'stereotypy' must be a few words")
    refuse_other_scripts(stereotypy)

    levels = {}
    for table, features in _TABLES.items():
        if not isinstance(ratings := data.get(table, {}), dict):
            raise ValueError(f"'{table}' must be a table, written as [{table}]")
        _check_names(ratings, features, f"{table}.")
        for feature, rating in ratings.items():
            if not _is_number(rating) or not 0 <= rating <= HIGHEST_RATING:
                raise ValueError(f"'{table}.{feature}' must be a number from 0 to 4, without quotes, not {rating!r}")
            levels[feature] = float(rating)
    inherited = {feature: min(level, HIGHEST_RATING) for feature, level in base.levels.items()}
    following = {
        feature: levels[leader]
        for feature, leader in FOLLOWERS.items()
        if leader in levels and base[feature] == base[leader]  # or the preset rates it apart
    }
    return Patient(data.get("name", "").strip() or name, base.severity, inherited | following | levels, stereotypy)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _check_names(given: Mapping[str, Any], known: Sequence[str], prefix: str) -> None:
    for key in given:
        if key not in known:
            home = next((f"it belongs under [{table}]" for table, features in _TABLES.items() if key in features), "")
            close = "".join(f"did you mean '{name}'?" for name in difflib.get_close_matches(key, known, 1))
            raise ValueError(f"unknown field '{prefix}{key}'; {home or close or 'the fields are ' + ', '.join(known)}")
