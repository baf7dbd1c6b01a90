"""Unclear speech in good recordings, from which the adjustment learns that a slurring speaker is not a bad room."""

from functools import partial

import numpy as np
import parselmouth
import soundfile
from parselmouth.praat import call
from scipy.fft import dct, idct
from scipy.ndimage import gaussian_filter1d
from scipy.signal import istft, stft

import utterlab
from utterlab.corpus.audio import SAMPLE_RATE, levelled, load_audio

DYSARTHRIAS = ("spastic", "flaccid", "hypokinetic", "ataxic", "als")
SIMULATED_SPEAKERS, CLONES = 40, 8
SECONDS_EACH = 55
_ENVELOPE_COEFFICIENTS = 24
_FRAMES_PER_SECOND = 125


def write_clip(path, samples, text):
    """Writes 16 kHz audio and its transcript. The transcript comes last, and vouches for the audio."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, levelled(samples), SAMPLE_RATE)
    path.with_suffix(".txt").write_text(text, encoding="utf-8")


def slurred(samples, strength, rng):
    """A real voice made slow, indistinct and breathy, with sounds that trail off. `strength` runs from 0 to 1."""
    slow = call(parselmouth.Sound(samples.astype(float), SAMPLE_RATE), "Lengthen (overlap-add)", 70, 500, 1 + strength)
    spectra = stft(slow.values[0], nperseg=512, noverlap=384)[2]
    cepstra = dct(np.log(np.abs(spectra) + 1e-6), axis=0, norm="ortho")[:_ENVELOPE_COEFFICIENTS]
    is_loud = cepstra[0] > np.quantile(cepstra[0], 0.4)
    blurred = gaussian_filter1d(cepstra, 0.1 + 0.07 * strength * _FRAMES_PER_SECOND, axis=1)
    blurred[1:] += 0.4 * strength * is_loud * (cepstra[1:, is_loud].mean(axis=1, keepdims=True) - blurred[1:])
    # Raising quiet parts much would only raise their hiss.
    log_gains = np.minimum(idct(blurred - cepstra, n=len(spectra), axis=0, norm="ortho"), 1.2)
    breath = rng.standard_normal(spectra.shape) + 1j * rng.standard_normal(spectra.shape)
    breath *= np.exp(idct(cepstra, n=len(spectra), axis=0, norm="ortho")) * rng.uniform(0, 0.8 * strength)
    return istft((spectra + breath) * np.exp(log_gains), nperseg=512, noverlap=384)[1].astype(np.float32)


def _write_slurred(folder, job):
    number, utterances = job
    rng = np.random.default_rng(number)
    strength, seconds = rng.uniform(0.15, 1), 0
    for index in rng.permutation(len(utterances)):
        samples = slurred(load_audio(utterances[index].audio).samples, strength, rng)
        write_clip(folder / f"slurred-{number}" / f"{index}.flac", samples, utterances[index].text)
        if (seconds := seconds + len(samples) / SAMPLE_RATE) > SECONDS_EACH:
            return


def _write_simulated(folder, voices, texts, number):
    rng = np.random.default_rng(number)
    patient = DYSARTHRIAS[number % len(DYSARTHRIAS)] if number % 8 else "none"
    options = {"patient": patient, "voice": voices[number // 2 % len(voices)], "pitch": rng.uniform(-3, 3)}
    options |= {"severity": rng.uniform(0.1, 1)} if patient != "none" else {}
    says_single_words = number % 7 == 0
    (folder / f"simulated-{number}").mkdir(parents=True, exist_ok=True)
    seconds = 0
    for index in rng.permutation(len(texts)):
        words = texts[index].lower().split()
        text = max(words[:4], key=len) if says_single_words else " ".join(words[: rng.integers(6, 16)])
        path = folder / f"simulated-{number}" / f"{index}.flac"
        speech = utterlab.speak(f"{text}.", path, seed=number, workers=1, **options)
        path.with_suffix(".txt").write_text(text, encoding="utf-8")
        if (seconds := seconds + speech.seconds) > SECONDS_EACH:
            return


def write_unclear_corpus(workers, readers, folder):
    """Simulated dysarthrias in built-in and cloned voices, and each reader slurred twice.

    `readers` holds the utterances of each healthy speaker.
    """
    voices = ["male", "female"]
    for number, utterances in enumerate(readers[:CLONES]):
        voices.append(folder.with_name("clones") / f"{number}.voice")
        if not voices[-1].exists():
            voices[-1].parent.mkdir(parents=True, exist_ok=True)
            longest = max(utterances, key=lambda utterance: len(utterance.text))
            utterlab.voice_fit(longest.audio, voices[-1], consent=True)
    texts = [utterance.text for utterances in readers for utterance in utterances[:12]]
    workers.map(partial(_write_simulated, folder, voices, texts), range(SIMULATED_SPEAKERS), "Simulating")
    workers.map(partial(_write_slurred, folder), list(enumerate(readers * 2)), "Slurring")
