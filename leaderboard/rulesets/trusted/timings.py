"""What a game's server sends in place of inputs: a time, and perhaps its splits and its ghost."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

TRUSTED_SPLITS = 256
TRUSTED_SAMPLES = 10_000
MAX_VALUE = 10**9

Count = (
    Annotated[int, Meta(ge=0, le=MAX_VALUE)]
    | Annotated[float, Meta(ge=0, le=MAX_VALUE, multiple_of=1)]
)
Splits = Annotated[list[Count], Meta(max_length=TRUSTED_SPLITS)]
Samples = Annotated[list[float], Meta(max_length=TRUSTED_SAMPLES)]


class SentGhost(msgspec.Struct, omit_defaults=True):
    """A ghost as GET /laps/{lap}/ghost gives one. Only `x` and `y` are needed.

    Its samples are evenly spaced, from the start to the finish. `heading` is in degrees.
    """

    x: Samples
    y: Samples
    height: Samples | None = None
    heading: Samples | None = None
    interval_ticks: Count | None = None
    ticks: Count | None = None
    time_ms: Count | None = None
    splits_ms: Splits | None = None


class Timing(msgspec.Struct):
    """The last split is the time. A ghost has its `ticks` and `interval_ticks`."""

    splits_ms: list[int]
    ghost: SentGhost | None


class Summary(msgspec.Struct):
    """A timing whose ghost is left unread."""

    splits_ms: list[int]
    ghost: msgspec.Raw


def pack_timing(time_ms: int, splits_ms: Sequence[float] | None, ghost: SentGhost | None) -> bytes:
    """The stored form, equal for equal timings. One that contradicts itself is a ValueError."""
    splits = _splits(splits_ms or (ghost and ghost.splits_ms) or [], time_ms)
    # Some engines write empty lists for a ghost that is left out.
    kept = _checked(ghost, time_ms) if ghost and (ghost.x or ghost.y) else None
    return msgspec.json.encode(Timing(splits, kept))


def unpack_timing(packed: bytes) -> Timing:
    return msgspec.json.decode(packed, type=Timing)


def summary_of(packed: bytes) -> Summary:
    return msgspec.json.decode(packed, type=Summary)


def _splits(given: Sequence[float], time_ms: int) -> list[int]:
    splits = [int(each) for each in given if each]  # Some games have a split on the start line.
    for before, after in pairwise(splits):
        if after <= before:
            raise ValueError(
                f"`splits_ms` has {after} after {before}. Each split counts from the start of the "
                "lap, so they must rise."
            )
    if splits and splits[-1] > time_ms:
        raise ValueError(f"`splits_ms` ends with {splits[-1]}, and the lap takes {time_ms}.")
    return splits if time_ms in splits else [*splits, time_ms]


def _checked(ghost: SentGhost, time_ms: int) -> SentGhost:
    count = len(ghost.x)
    optional = {"height": ghost.height, "heading": ghost.heading}
    lists = {"y": ghost.y} | {name: values for name, values in optional.items() if values}
    for name, values in lists.items():
        if len(values) != count:
            raise ValueError(f"The ghost has {count} of `x`, and {len(values)} of `{name}`.")
    if count < 2:
        raise ValueError("A ghost needs at least two samples: the start and the finish.")
    if max(map(abs, chain(ghost.x, *lists.values()))) > MAX_VALUE:
        raise ValueError(f"A ghost's numbers lie between -{MAX_VALUE:,} and {MAX_VALUE:,}.")
    if ghost.time_ms and ghost.time_ms != time_ms:
        raise ValueError(f"The ghost's `time_ms` is {ghost.time_ms:.0f}, and the lap's {time_ms}.")
    interval, ticks = _spacing(count, int(ghost.interval_ticks or 0), int(ghost.ticks or 0))
    return replace(SentGhost(ghost.x, [], interval_ticks=interval, ticks=ticks), **lists)


def _spacing(count: int, interval: int, ticks: int) -> tuple[int, int]:
    """The ticks between two samples, and to the finish. Only the last gap may be shorter."""
    gaps = count - 1
    if not interval:
        return 1, gaps
    ticks = ticks or gaps * interval
    if (needed := -(-ticks // interval) + 1) != count:
        raise ValueError(
            f"A ghost of {ticks} ticks, with one sample in {interval} and one at the finish, has "
            f"{needed} samples. This one has {count}. Without `ticks`, they are evenly spaced."
        )
    return interval, ticks
