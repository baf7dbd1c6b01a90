"""The names of the measures, as they head the columns of `profiles.csv`."""

from utterlab.phones.contrasts import CONSONANT_CONTRASTS, CONTRASTS

DPRIMES = tuple(f"{contrast.name}_dprime" for contrast in CONTRASTS)
CONSONANT_DPRIMES = DPRIMES[: len(CONSONANT_CONTRASTS)]
# By raw column: the same value as it would be in a good recording. Each also has a `_low` and a `_high`.
ADJUSTED = {name: f"{name}_adjusted" for name in ("composite", *DPRIMES)}
TOKEN_BUDGETS = (20, 50, 100, 200)

_OTHER_TITLES = {
    "boundary_sharpness": "Boundary sharpness",
    "cross_position_cosim": "Cross-position cosine",
    "vowel_triangle_area": "Vowel triangle area",
    "speech_rate": "Speech rate",
    "pause_rate": "Pause rate",
    "vowel_duration_cv": "Vowel duration CV",
}
MEASURES = (*DPRIMES, *_OTHER_TITLES)
TITLES = {
    "composite": "Composite d′",
    **{name: f"{contrast.title} d′" for name, contrast in zip(DPRIMES, CONTRASTS, strict=True)},
    **_OTHER_TITLES,
    "ctc_confidence": "CTC confidence",
}
