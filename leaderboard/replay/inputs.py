"""A lap's inputs: the runs that clients send, and the packed bytes that are stored and replayed.

Packed, n runs are a version byte, n little-endian 16-bit lengths, then n bytes of controls:
`(steer + 8) * 8 + buttons`. Neighbouring runs always differ, so equal inputs give equal bytes.
"""

import struct
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

MAX_TICKS = 18_000
MAX_TIME_MS = 300_000
MAX_STEER = 8
THROTTLE, BRAKE, NITRO = 1, 2, 4
FORMAT_VERSION = 1

# Some engines' JSON has only floats, so 8.0 decodes too, and stays a float: take `int()` of it.
Ticks = (
    Annotated[int, Meta(ge=1, le=MAX_TICKS)]
    | Annotated[float, Meta(ge=1, le=MAX_TICKS, multiple_of=1)]
)
Steer = (
    Annotated[int, Meta(ge=-MAX_STEER, le=MAX_STEER)]
    | Annotated[float, Meta(ge=-MAX_STEER, le=MAX_STEER, multiple_of=1)]
)
Buttons = Annotated[int, Meta(ge=0, le=7)] | Annotated[float, Meta(ge=0, le=7, multiple_of=1)]
TimeMs = (
    Annotated[int, Meta(ge=1, le=MAX_TIME_MS)]
    | Annotated[float, Meta(ge=1, le=MAX_TIME_MS, multiple_of=1)]
)
Runs = Annotated[list[tuple[Ticks, Steer, Buttons]], Meta(min_length=1, max_length=MAX_TICKS)]
Run = tuple[int, int, int]
RUN_RULE = f"A run is [ticks from 1, steer from -{MAX_STEER} to {MAX_STEER}, buttons from 0 to 7]."


def pack(runs: Iterable[tuple[float, float, float]]) -> bytes:
    """Merge and pack runs that are within the bounds of `Runs`. Too long a lap is a ValueError."""
    lengths: list[float] = []
    controls: list[float] = []
    last: float = -1
    for ticks, steer, buttons in runs:
        control = (steer + 8) * 8 + buttons
        if control == last:
            lengths[-1] += ticks
        else:
            lengths.append(ticks)
            controls.append(control)
            last = control
    if (total := sum(lengths)) > MAX_TICKS:
        raise ValueError(f"The inputs last {total:.0f} ticks, and a lap has at most {MAX_TICKS}.")
    layout = _layout(len(lengths))
    try:
        return struct.pack(layout, FORMAT_VERSION, *lengths, *controls)
    except struct.error:  # Some are floats. Converting only then keeps the usual lap cheap.
        return struct.pack(layout, FORMAT_VERSION, *map(int, lengths), *map(int, controls))


def count_runs(packed: bytes) -> int:
    """How many runs `packed` holds. Bytes that `pack` cannot have made are a ValueError."""
    if len(packed) % 3 != 1 or packed[0] != FORMAT_VERSION:
        raise ValueError(f"These are not packed inputs of format {FORMAT_VERSION}.")
    return len(packed) // 3


def unpack(packed: bytes) -> list[Run]:
    count = count_runs(packed)
    fields = struct.unpack(_layout(count), packed)
    return [
        (ticks, control // 8 - MAX_STEER, control % 8)
        for ticks, control in zip(fields[1 : 1 + count], fields[1 + count :], strict=True)
    ]


def _layout(count: int) -> str:
    return f"<B{count}H{count}B"
