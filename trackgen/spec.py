"""The few values that a track is a pure function of."""

import hashlib
from datetime import date
from typing import Literal

import msgspec
from msgspec.structs import replace

from trackgen.track import Surface, Vehicle

# The stock truck over one lap runs the first rules, and any other track the second.
STOCK_RULES, TUNED_RULES = 1, 2
RULES_VERSIONS = (STOCK_RULES, TUNED_RULES)
MASK_SET = 1
CIRCUIT_SEEDS = 2**30
MAX_LAPS = 10

Kind = Literal["dirt", "circuit"]


class TileLoop(msgspec.Struct, frozen=True, tag="tiles"):
    """A hand-made dirt track. Its cells are in driving order."""

    cells: tuple[tuple[int, int], ...]
    surfaces: tuple[Surface, ...] = ()  # one for each cell, or none for all dirt
    checkpoints: tuple[int, ...] = ()  # indexes of cells


class Spline(msgspec.Struct, frozen=True, tag="spline"):
    """A hand-made circuit. Its control points are x, height and z, in circuit units."""

    points: tuple[tuple[float, float, float], ...]
    half_width: float = 9.0


Layout = TileLoop | Spline


class Spec(msgspec.Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """A board keeps its spec, so an old lap always replays on the track it was judged on."""

    id: str
    kind: Kind
    seed: str | int
    surfaces: bool
    hills: bool
    rules_version: int
    mask_set: int
    layout: Layout | None = None  # in place of the one that the seed gives
    vehicle: Vehicle | None = None  # in place of the stock truck
    laps: int = 1


def seeded_spec(
    track_id: str, kind: Kind, seed: str | int, *, surfaces: bool = False, hills: bool = False
) -> Spec:
    return Spec(track_id, kind, seed, surfaces, hills, STOCK_RULES, MASK_SET)


def daily_spec(day: date, race: int, *, surfaces: bool = False, secret: str = "") -> Spec:
    """The spec of a daily race. A sealed day has its `secret` mixed into the seed."""
    parts = [day.isoformat(), f"race{race}" if race > 1 else "", secret]
    seed = "/".join(filter(None, parts))
    return seeded_spec(f"{day}-race{race}", "dirt", seed, surfaces=surfaces)


def round_seed(event: str, day: date, race: int, secret: str = "") -> str:
    """The seed of an event's `random-` track. No room can be opened on a seed that is text."""
    return "/".join(filter(None, (event, day.isoformat(), f"race{race}", secret)))


def circuit_spec(seed: int, *, hills: bool = False) -> Spec:
    return seeded_spec(f"circuit-{seed}{'-hills' if hills else ''}", "circuit", seed, hills=hills)


def hand_made_spec(name: str, layout: Layout) -> Spec:
    spec = seeded_spec(name, "dirt" if isinstance(layout, TileLoop) else "circuit", name)
    return _named_by_content(replace(spec, layout=layout))


def with_rules(spec: Spec, vehicle: Vehicle | None, laps: int) -> Spec:
    """The same layout for another vehicle and number of laps, under the same id."""
    vehicle = None if vehicle == Vehicle() else vehicle
    version = STOCK_RULES if vehicle is None and laps == 1 else TUNED_RULES
    return replace(spec, vehicle=vehicle, laps=laps, rules_version=version)


def reusable_spec(spec: Spec, vehicle: Vehicle | None, laps: int) -> Spec:
    """As `with_rules`, for a track that many boards may use: its id follows from its content."""
    changed = with_rules(spec, vehicle, laps)
    if changed.layout is None and changed.rules_version == STOCK_RULES:
        return circuit_spec(int(spec.seed), hills=spec.hills)
    return _named_by_content(changed)


def layout_name(spec: Spec) -> str:
    """What the game file calls the layout of a reusable track."""
    return str(spec.seed) if spec.layout else circuit_spec(int(spec.seed), hills=spec.hills).id


def _named_by_content(spec: Spec) -> Spec:
    digest = hashlib.sha256(msgspec.json.encode(replace(spec, id=""))).hexdigest()
    return replace(spec, id=f"track-{layout_name(spec)}-{digest[:16]}")
