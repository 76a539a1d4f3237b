"""The few values that a track is a pure function of."""

from datetime import date
from typing import Literal

import msgspec

RULES_VERSION = 1
MASK_SET = 1
CIRCUIT_SEEDS = 2**30


class Spec(msgspec.Struct, frozen=True):
    """A board keeps its spec, so an old lap always replays on the track it was judged on."""

    id: str
    kind: Literal["dirt", "circuit"]
    seed: str | int
    surfaces: bool = False
    hills: bool = False
    rules_version: int = RULES_VERSION
    mask_set: int = MASK_SET


def daily_spec(day: date, race: int, *, surfaces: bool = False, secret: str = "") -> Spec:
    """The spec of a daily race. A sealed day has its `secret` mixed into the seed."""
    parts = [day.isoformat(), f"race{race}" if race > 1 else "", secret]
    return Spec(f"{day}-race{race}", "dirt", "/".join(filter(None, parts)), surfaces=surfaces)


def circuit_spec(seed: int, *, hills: bool = False) -> Spec:
    return Spec(f"circuit-{seed}{'-hills' if hills else ''}", "circuit", seed, hills=hills)
