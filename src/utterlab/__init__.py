"""Measure, simulate and recognise disordered speech, offline, on a laptop CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from utterlab.errors import UtterlabError
from utterlab.version import __version__

if TYPE_CHECKING:
    from utterlab.adaptation.verbs.adapt import adapt
    from utterlab.adaptation.verbs.experiment import experiment
    from utterlab.augmentation.verbs.augment import augment
    from utterlab.augmentation.verbs.prepare import prepare
    from utterlab.cloning.verbs.fit import voice_fit
    from utterlab.cloning.verbs.prepare import voice_prepare
    from utterlab.cloning.verbs.shift import voice_shift
    from utterlab.cohort.verb import study
    from utterlab.demonstration.verb import demo
    from utterlab.fluency.verb import metrics
    from utterlab.offline import download
    from utterlab.profiling.verbs.align import align
    from utterlab.profiling.verbs.profile import profile
    from utterlab.profiling.verbs.reference import reference
    from utterlab.recognition.verb import transcribe
    from utterlab.simulation.verb import speak, stream
    from utterlab.web.verb import serve

__all__ = [
    "UtterlabError",
    "__version__",
    "adapt",
    "align",
    "augment",
    "demo",
    "download",
    "experiment",
    "metrics",
    "prepare",
    "profile",
    "reference",
    "serve",
    "speak",
    "stream",
    "study",
    "transcribe",
    "voice_fit",
    "voice_prepare",
    "voice_shift",
]

# Imported on first use, so that `--help` and each verb load only what they need.
_VERBS = {
    "adapt": "utterlab.adaptation.verbs.adapt",
    "experiment": "utterlab.adaptation.verbs.experiment",
    "augment": "utterlab.augmentation.verbs.augment",
    "prepare": "utterlab.augmentation.verbs.prepare",
    "transcribe": "utterlab.recognition.verb",
    "align": "utterlab.profiling.verbs.align",
    "download": "utterlab.offline",
    "demo": "utterlab.demonstration.verb",
    "metrics": "utterlab.fluency.verb",
    "profile": "utterlab.profiling.verbs.profile",
    "reference": "utterlab.profiling.verbs.reference",
    "serve": "utterlab.web.verb",
    "speak": "utterlab.simulation.verb",
    "stream": "utterlab.simulation.verb",
    "study": "utterlab.cohort.verb",
    "voice_fit": "utterlab.cloning.verbs.fit",
    "voice_prepare": "utterlab.cloning.verbs.prepare",
    "voice_shift": "utterlab.cloning.verbs.shift",
}


def __getattr__(name: str) -> object:
    if name not in _VERBS:
        raise AttributeError(f"module 'utterlab' has no attribute '{name}'")
    return getattr(import_module(_VERBS[name]), name)


def __dir__() -> list[str]:
    return __all__
