"""Derives the track of a spec."""

from functools import lru_cache

from msgspec.structs import replace

from trackgen.dirt.layout import dirt_track
from trackgen.spec import (
    STOCK_RULES,
    Kind,
    Spec,
    StudioLayout,
    circuit_spec,
    seeded_spec,
    whole_seed,
    with_rules,
)
from trackgen.track import AnyTrack, StudioTrack, Track, Vehicle
from trackgen.vehicles import check_length, tuned

# The slowest to drive of 3,000 generated dirt tracks, and of 1,000 circuits.
LONGEST: dict[Kind, Spec] = {
    "dirt": seeded_spec("long", "dirt", "1725", surfaces=True),
    "circuit": circuit_spec(344, hills=True),
}


def track_of(spec: Spec) -> AnyTrack:
    """As `generate`, for a spec of any kind."""
    if spec.kind != "studio":
        return generate(spec)
    if spec.ruleset is None:
        raise ValueError("The built-in physics cannot race a studio's own track.")
    return StudioTrack(
        id=spec.id,
        seed=whole_seed(spec),
        rules_version=spec.rules_version,
        laps=spec.laps,
        ruleset=spec.ruleset,
        file=spec.layout.file if isinstance(spec.layout, StudioLayout) else None,
    )


@lru_cache(maxsize=128)
def generate(spec: Spec) -> Track:
    """The same spec always gives the same track. Callers share it, so must not change it."""
    if spec.kind == "studio":
        raise ValueError(f"{spec.id} is a studio's own track, which Rally cannot generate.")
    if spec.ruleset:
        return replace(
            generate(with_rules(spec, None, spec.laps)),
            seed=whole_seed(spec),
            rules_version=spec.rules_version,
            vehicle=None,
            ruleset=spec.ruleset,
        )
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
