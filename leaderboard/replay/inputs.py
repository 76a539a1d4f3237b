"""A lap's inputs: the runs that clients send, and the packed bytes that are stored and replayed.

Packed, n runs are a version byte, n little-endian 16-bit lengths, then n bytes of controls:
`(steer + 8) * 8 + buttons`. Neighbouring runs always differ, so equal inputs give equal bytes.
"""

import binascii
import re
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
Inputs = Runs | str  # as a client sends them: the text is the base64 of their packing
Run = tuple[int, int, int]
RUN_RULE = f"A run is [ticks from 1, steer from -{MAX_STEER} to {MAX_STEER}, buttons from 0 to 7]."

_CONTROLS = bytes(range((2 * MAX_STEER + 1) * 8))
_REPEATED = re.compile(rb"(.)\1", re.DOTALL)
_TO_PLAIN_BASE64 = bytes.maketrans(b"-_", b"+/")


def pack_inputs(inputs: Inputs) -> bytes:
    """The stored form of a client's inputs. Those that break a rule are a ValueError."""
    if not isinstance(inputs, str):
        return pack(inputs)
    text = inputs.encode().translate(_TO_PLAIN_BASE64, b" \t\r\n=")
    try:
        packed = binascii.a2b_base64(text + b"=" * (-len(text) % 4), strict_mode=True)
    except binascii.Error:
        raise ValueError("`inputs` must be a list of runs, or their packing in base64.") from None
    count = count_runs(packed)
    if not 0 < count <= MAX_TICKS:
        raise ValueError(f"The packed inputs have {count} runs, and a lap has 1 to {MAX_TICKS}.")
    lengths, controls = struct.unpack_from(f"<{count}H", packed, 1), packed[-count:]
    if not all(lengths) or controls.translate(None, _CONTROLS):
        raise ValueError(f"A run of the packed inputs is out of range. {RUN_RULE}")
    if sum(lengths) > MAX_TICKS or _REPEATED.search(controls):
        return pack(unpack(packed))  # which refuses the one, and merges the other
    return packed


def as_base64(runs: Iterable[Run]) -> str:
    return binascii.b2a_base64(pack(runs), newline=False).decode()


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


def count_ticks(packed: bytes) -> int:
    return int(sum(struct.unpack_from(f"<{count_runs(packed)}H", packed, 1)))


def unpack(packed: bytes) -> list[Run]:
    count = count_runs(packed)
    fields = struct.unpack(_layout(count), packed)
    return [
        (ticks, control // 8 - MAX_STEER, control % 8)
        for ticks, control in zip(fields[1 : 1 + count], fields[1 + count :], strict=True)
    ]


def _layout(count: int) -> str:
    return f"<B{count}H{count}B"
