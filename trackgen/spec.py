"""The few values that a track is a pure function of."""

import hashlib
from datetime import date
from typing import Literal

import msgspec
from msgspec.structs import replace

from trackgen.rulesets import File, StudioRuleset, Trusted
from trackgen.track import Surface, Vehicle

# The stock truck over one lap runs the first rules, and any other track the second.
STOCK_RULES, TUNED_RULES = 1, 2
RULES_VERSIONS = (STOCK_RULES, TUNED_RULES)
# The built-in physics runs neither of these, so a game that has only it refuses such a track.
WEBASSEMBLY_RULES, TRUSTED_RULES = 3, 4
KNOWN_RULES = (*RULES_VERSIONS, WEBASSEMBLY_RULES, TRUSTED_RULES)
MASK_SET = 1
CIRCUIT_SEEDS = 2**30
STUDIO_SEEDS = 2**31
MAX_LAPS = 10

Kind = Literal["dirt", "circuit", "studio"]


class TileLoop(msgspec.Struct, frozen=True, tag="tiles"):
    """A hand-made dirt track. Its cells are in driving order."""

    cells: tuple[tuple[int, int], ...]
    surfaces: tuple[Surface, ...] = ()  # one for each cell, or none for all dirt
    checkpoints: tuple[int, ...] = ()  # indexes of cells


class Spline(msgspec.Struct, frozen=True, tag="spline"):
    """A hand-made circuit. Its control points are x, height and z, in circuit units."""

    points: tuple[tuple[float, float, float], ...]
    half_width: float = 9.0


class StudioLayout(msgspec.Struct, frozen=True, tag="studio"):
    """A track that only a studio's ruleset understands."""

    file: File | None = None
    seed: int = 0


Layout = TileLoop | Spline | StudioLayout
_KINDS: dict[type[Layout], Kind] = {TileLoop: "dirt", Spline: "circuit", StudioLayout: "studio"}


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
    ruleset: StudioRuleset | None = None  # in place of the built-in physics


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
    spec = seeded_spec(name, _KINDS[type(layout)], name)
    return _named_by_content(replace(spec, layout=layout))


def version_of(ruleset: StudioRuleset) -> int:
    return TRUSTED_RULES if isinstance(ruleset, Trusted) else WEBASSEMBLY_RULES


def with_rules(
    spec: Spec, vehicle: Vehicle | None, laps: int, ruleset: StudioRuleset | None = None
) -> Spec:
    """The same layout under other rules, and the same id. A studio's ruleset has no vehicle."""
    vehicle = None if ruleset or vehicle == Vehicle() else vehicle
    if ruleset:
        version = version_of(ruleset)
    else:
        version = STOCK_RULES if vehicle is None and laps == 1 else TUNED_RULES
    return replace(spec, vehicle=vehicle, laps=laps, rules_version=version, ruleset=ruleset)


def reusable_spec(
    spec: Spec, vehicle: Vehicle | None, laps: int, ruleset: StudioRuleset | None = None
) -> Spec:
    """As `with_rules`, for a track that many boards may use: its id follows from its content."""
    changed = with_rules(spec, vehicle, laps, ruleset)
    if changed.layout is None and changed.rules_version == STOCK_RULES:
        return circuit_spec(int(spec.seed), hills=spec.hills)
    return _named_by_content(changed)


def layout_name(spec: Spec) -> str:
    """What the game file calls the layout of a reusable track."""
    return str(spec.seed) if spec.layout else circuit_spec(int(spec.seed), hills=spec.hills).id


def whole_seed(spec: Spec) -> int:
    """The seed as a studio's ruleset gets it: a number that fits 32 signed bits."""
    if isinstance(spec.layout, StudioLayout):
        return spec.layout.seed
    if isinstance(spec.seed, int):
        return spec.seed
    return int.from_bytes(hashlib.sha256(spec.seed.encode()).digest()[:4], "big") >> 1


def _named_by_content(spec: Spec) -> Spec:
    digest = hashlib.sha256(msgspec.json.encode(replace(spec, id=""))).hexdigest()
    return replace(spec, id=f"track-{layout_name(spec)}-{digest[:16]}")
