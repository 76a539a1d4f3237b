"""Derives the track of a spec."""

from functools import lru_cache

from trackgen.dirt.layout import dirt_track
from trackgen.spec import Spec
from trackgen.track import Track


@lru_cache(maxsize=128)
def generate(spec: Spec) -> Track:
    """The same spec always gives the same track. Callers share it, so must not change it."""
    if spec.kind == "dirt":
        return dirt_track(spec)
    from trackgen.circuit.layout import circuit_track  # Late: its numpy takes 11 MB a process.

    return circuit_track(spec)
