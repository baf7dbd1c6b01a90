"""The healthy speech that the shipped numbers are fitted on. All of it allows that, with credit."""

COMMON_VOICE = {code: f"commonvoice_{code}" for code in ("de", "es", "fr", "hu", "it", "nl", "pt", "ta", "zh")}
ENGLISH = ("librispeech", "cmu_arctic")
LEARNERS = "speechocean762"

# The adjustment never hears these, so that benchmarks/rooms.py can test on them.
HELD_OUT_READERS = "librispeech_test"
FITTING_NOISES, HELD_OUT_NOISES = ("boat", "fireplace", "wind"), ("rain", "train")

# The norms' corpora, with their languages. The others have too little speech from any one speaker.
NORMS = dict.fromkeys((*ENGLISH, HELD_OUT_READERS), "en") | {"italian_parkinsons": "it"}
