"""A skilled and a poor scripted partner with each case, over many seeds."""

import common  # noqa: F401 (puts scripts/ on the path)
import numpy as np
from partners import converse, poor, skilled

from utterlab.practice.case import built_in_cases, load_case
from utterlab.practice.debrief import debrief

SEEDS = 30

if __name__ == "__main__":
    for name, path in built_in_cases().items():
        found = [[debrief(converse(load_case(path), p, seed)) for seed in range(SEEDS)] for p in (skilled, poor)]
        good, bad = (np.mean([len(d.found) for d in own]) for own in found)
        ranked = sum(a.support > b.support for a, b in zip(*found, strict=True))
        print(f"{name}: {good:.1f} facts against {bad:.1f}, {good / bad:.1f}x; ranked rightly in {ranked} of {SEEDS}")
