"""Impulse responses of simulated rooms."""

from typing import NamedTuple

import numpy as np
from scipy.signal import butter, sosfilt

from utterlab.corpus.audio import SAMPLE_RATE

_MOST_REFLECTIONS = 70
_SPEED_OF_SOUND = 343


class Room(NamedTuple):
    """What the microphone hears of a click: from the speaker's place, and from across the room."""

    near: np.ndarray
    far: np.ndarray

    def late_share(self, seconds):
        """How much of the speaker's energy arrives this long after the direct sound, or later."""
        energy = self.near**2
        return float(energy[round(seconds * SAMPLE_RATE) :].sum() / energy.sum())


def box_room(rt60_seconds, metres, rng):
    """A room of ordinary size, by the image-source method, with the microphone `metres` from the speaker."""
    import pyroomacoustics

    size = np.array([rng.uniform(3, 7), rng.uniform(3, 5.5), rng.uniform(2.4, 3.2)])
    absorption, order = pyroomacoustics.inverse_sabine(rt60_seconds, size)
    materials = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, SAMPLE_RATE, materials=materials, max_order=min(order, _MOST_REFLECTIONS))
    while True:
        speaker, other = (np.array([*rng.uniform(0.5, size[:2] - 0.5), rng.uniform(1.1, 1.7)]) for _ in range(2))
        heading = rng.uniform(0, 2 * np.pi)
        microphone = speaker + metres * np.array([0.98 * np.cos(heading), 0.98 * np.sin(heading), -0.2])
        if (microphone > 0.3).all() and (microphone < size - 0.3).all() and np.linalg.norm(other - microphone) > 1.2:
            break
    room.add_source(speaker).add_source(other).add_microphone(microphone).compute_rir()
    latency = pyroomacoustics.constants.get("frac_delay_length") // 2
    direct = latency + round(metres / _SPEED_OF_SOUND * SAMPLE_RATE)
    near, far = room.rir[0]
    return Room(_unit(near[direct - 8 :]), _unit(far))


def diffuse_room(rt60_seconds, direct_db, rng):
    """A few early echoes and a tail whose high notes die first, as furniture makes them.

    `direct_db` is the ratio of the direct sound's energy to the rest.
    """
    seconds = np.arange(round(1.2 * rt60_seconds * SAMPLE_RATE)) / SAMPLE_RATE
    # Echoes come singly at first, and ever more densely.
    density = np.minimum(0.01 + (seconds / rng.uniform(0.01, 0.08)) ** 2, 1)
    echoes = rng.standard_normal(len(seconds)) * (rng.random(len(seconds)) < density) / np.sqrt(density)
    low = sosfilt(butter(2, rng.uniform(700, 3500), fs=SAMPLE_RATE, output="sos"), echoes)
    high_rt60 = rt60_seconds * rng.uniform(0.5, 1.05)
    tail = low * 10 ** (-3 * seconds / rt60_seconds)
    tail += (echoes - low) * 10 ** (-3 * seconds / high_rt60) * rng.uniform(0.4, 1)
    tail[: round(rng.uniform(0.001, 0.008) * SAMPLE_RATE)] = 0
    near = _unit(tail) * 10 ** (-direct_db / 20)
    near[0] = 1
    return Room(_unit(near), _unit(tail))


def random_room(rng):
    """From a padded booth to a bare hall."""
    rt60_seconds = rng.uniform(0.16, 0.95)
    if rng.random() < 0.5:
        return box_room(rt60_seconds, float(np.exp(rng.uniform(np.log(0.15), np.log(1.7)))), rng)
    return diffuse_room(rt60_seconds, rng.uniform(-5, 17), rng)


def _unit(response):
    return (response / np.linalg.norm(response)).astype(np.float32)
