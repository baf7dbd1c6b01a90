"""The rows and columns of `profiles.csv`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from utterlab.corpus.types import Skipped
from utterlab.measure.acoustics import BAND_CENTRES_HZ
from utterlab.phones.contrasts import CONTRAST_NAMES
from utterlab.profiling.calibration import CALIBRATED, Controls, calibrated
from utterlab.profiling.columns import ADJUSTED, CONSONANT_DPRIMES, DPRIMES, MEASURES, TOKEN_BUDGETS
from utterlab.profiling.reference import Reference
from utterlab.profiling.scores import Profile

Row = dict[str, object]

COLUMNS = (
    *("dataset", "speaker_id", "visit", "task", "language", "aetiology", "severity_label", "is_control", "n_phones"),
    *("composite_adjusted", "composite_adjusted_low", "composite_adjusted_high", "healthy_range"),
    *("composite", "composite_low", "composite_high", "status", "recording_problems"),
    *(ADJUSTED[name] for name in DPRIMES),
    *MEASURES,
    *("sustained_triangle_area", "words_per_minute", "pitch_median_hz", "pitch_range_semitones"),
    *(f"{name}_{end}" for name in DPRIMES for end in ("low", "high")),
    *(f"{ADJUSTED[name]}_{end}" for name in DPRIMES for end in ("low", "high")),
    *(f"composite_healthy_{part}" for part in ("mean", "low", "high")),
    *(f"{name}_tokens" for name in CONTRAST_NAMES),
    "n_controls",
    *(f"{name}_{kind}" for kind in ("ratio", "z") for name in CALIBRATED),
    *(f"{name}_{budget}" for budget in TOKEN_BUDGETS for name in ("composite", *CONSONANT_DPRIMES)),
    *("n_utterances", "n_skipped", "snr_db", "clipped_share", "decay_db_per_s"),
    *(f"level_{hz}_hz" for hz in BAND_CENTRES_HZ),
    *("method", "backbone", "layer", "aligner", "reference", "transcript"),
    *("group", "severity_source", "date", "age", "sex"),
)


@dataclass(frozen=True)
class Finding:
    """A profile with all that is shown beside it."""

    profile: Profile
    reference: Reference | None
    controls: dict[str, Controls]
    utterances: int
    skipped: Sequence[Skipped]
    synthetic_audio: Path | None = None  # a person's recording never goes into a report

    def row(self) -> Row:
        profile = self.profile
        sitting, setup = profile.sitting, profile.setup
        row: Row = {
            "dataset": sitting.dataset,
            "speaker_id": sitting.speaker,
            "visit": sitting.visit,
            "task": sitting.task,
            "language": sitting.language,
            "aetiology": sitting.aetiology,
            "severity_label": sitting.severity,
            "is_control": sitting.is_control,
            "status": "; ".join(profile.status) or "ok",
            "healthy_range": profile.standing.verdict,
            "recording_problems": "; ".join(profile.problems),
            **profile.values,
            **calibrated(profile, self.controls),
            "n_utterances": self.utterances,
            "n_skipped": len(self.skipped),
            "method": setup.method.name,
            "backbone": setup.embedding.backbone.name,
            "layer": setup.layer,
            "aligner": profile.aligner,
            "reference": self.reference.name if self.reference else "",
            "transcript": profile.transcript,
            "group": sitting.group,
            "severity_source": sitting.severity_source,
            "date": sitting.date,
            "age": sitting.age,
            "sex": sitting.sex,
        }
        ours = (*COLUMNS, "ctc_confidence")
        scores = {f"sheet_{name}" if name in ours else name: value for name, value in sitting.scores}
        return dict.fromkeys(COLUMNS) | row | scores


def columns_of(rows: Sequence[Row]) -> list[str]:
    """Ours, then those that only some runs have: CTC confidence and the sheet's scores."""
    return list(dict.fromkeys(column for row in rows for column in row))
