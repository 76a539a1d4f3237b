"""Packs the runs that clients send into the bytes that are stored and replayed.

Packed, n runs are a version byte, n little-endian 16-bit lengths, then n bytes of controls:
`(steer + 8) * 8 + buttons`. Neighbouring runs always differ, so equal inputs give equal bytes.
"""

import re
import struct
from collections.abc import Iterable

from leaderboard.rulesets.inputs import (
    MAX_STEER,
    MAX_TICKS,
    RUN_RULE,
    GivenInputs,
    OtherRuns,
    check_run_count,
    check_tick_count,
    from_base64,
)

THROTTLE, BRAKE, NITRO = 1, 2, 4
FORMAT_VERSION = 1

_CONTROLS = bytes(range((2 * MAX_STEER + 1) * 8))
_REPEATED = re.compile(rb"(.)\1", re.DOTALL)


def pack_inputs(inputs: GivenInputs, max_ticks: int) -> bytes:
    """The stored form of a client's inputs. Those that break a rule are a ValueError."""
    if isinstance(inputs, OtherRuns):
        raise ValueError(inputs.fault)
    if not isinstance(inputs, str):
        return pack(inputs, max_ticks)
    packed = from_base64(inputs)
    count = count_runs(packed)
    check_run_count(count, max_ticks)
    lengths, controls = struct.unpack_from(f"<{count}H", packed, 1), packed[-count:]
    if not all(lengths) or controls.translate(None, _CONTROLS):
        raise ValueError(f"A run of the packed inputs is out of range. {RUN_RULE}")
    if sum(lengths) > max_ticks or _REPEATED.search(controls):
        return pack(unpack(packed), max_ticks)  # which refuses the one, and merges the other
    return packed


def pack(runs: Iterable[tuple[float, ...]], max_ticks: int = MAX_TICKS) -> bytes:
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
    check_tick_count(sum(lengths), max_ticks)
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


def unpack(packed: bytes) -> list[tuple[int, int, int]]:
    count = count_runs(packed)
    fields = struct.unpack(_layout(count), packed)
    return [
        (ticks, control // 8 - MAX_STEER, control % 8)
        for ticks, control in zip(fields[1 : 1 + count], fields[1 + count :], strict=True)
    ]


def _layout(count: int) -> str:
    return f"<B{count}H{count}B"
