"""Derives the track of a spec."""

from functools import lru_cache

from trackgen.dirt.layout import dirt_track
from trackgen.spec import STOCK_RULES, Kind, Spec, circuit_spec, seeded_spec
from trackgen.track import Track, Vehicle
from trackgen.vehicles import check_length, tuned

# The slowest to drive of 3,000 generated dirt tracks, and of 1,000 circuits.
LONGEST: dict[Kind, Spec] = {
    "dirt": seeded_spec("long", "dirt", "1725", surfaces=True),
    "circuit": circuit_spec(344, hills=True),
}


@lru_cache(maxsize=128)
def generate(spec: Spec) -> Track:
    """The same spec always gives the same track. Callers share it, so must not change it."""
    track = _layout_track(spec)
    if spec.rules_version == STOCK_RULES:
        return track
    return tuned(track, spec.vehicle or Vehicle(), spec.laps)


def check_generated_length(kind: Kind, vehicle: Vehicle, laps: int) -> None:
    """As `check_length`, for tracks whose seeds are not known yet."""
    check_length(tuned(generate(LONGEST[kind]), vehicle, laps))


def _layout_track(spec: Spec) -> Track:
    if spec.kind == "dirt":
        return dirt_track(spec)
    from trackgen.circuit.layout import circuit_track  # Late: its numpy takes 11 MB a process.

    return circuit_track(spec)
