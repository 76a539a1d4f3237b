"""A few numbers that a lap shares with most copies of its inputs. Importing this loads numba.

They are the smallest hashes of its stretches of inputs (MinHash). They need no replay, and prove
nothing: they only say which two laps are worth comparing.
"""

import numpy as np
from numpy.typing import NDArray

from leaderboard.replay.compiled import kernel
from leaderboard.replay.inputs import count_runs

FINGERPRINTS = 3
STRETCH_RUNS = 10
TWITCH_TICKS = 2

_UNUSED = 2**63 - 1
_MULTIPLIER = 6364136223846793005


def fingerprints(packed: bytes, finish_tick: int, seed: int) -> list[int]:
    """Someone who does not know `seed` cannot tell which stretches to alter."""
    runs = count_runs(packed)
    smallest, held = np.empty(FINGERPRINTS, np.int64), np.empty(runs, np.int64)
    count = _hold(np.frombuffer(packed, np.uint8), runs, finish_tick, held)
    _keep_smallest(held, count, seed, smallest)
    return [value for value in smallest.tolist() if value != _UNUSED]


@kernel()
def _hold(packed: NDArray[np.uint8], runs: int, finish_tick: int, held: NDArray[np.int64]) -> int:
    """Fills `held` with 256 times each run's ticks plus its controls, and returns how many.

    A twitch counts as part of the next run. The run that finishes is left out, since padding can
    lengthen it.
    """
    count = tick = counted_ticks = 0
    for run in range(runs):
        ticks = packed[1 + 2 * run] + 256 * packed[2 + 2 * run]
        controls = packed[1 + 2 * runs + run]
        tick += ticks
        if tick >= finish_tick:
            break
        if ticks > TWITCH_TICKS:
            if count == 0 or held[count - 1] % 256 != controls:
                held[count] = controls
                count += 1
            held[count - 1] += 256 * (tick - counted_ticks)
            counted_ticks = tick
    return count


@kernel()
def _keep_smallest(
    held: NDArray[np.int64], count: int, seed: int, smallest: NDArray[np.int64]
) -> None:
    for place in range(FINGERPRINTS):
        smallest[place] = _UNUSED
    for start in range(count - STRETCH_RUNS + 1):
        value = seed
        for run in range(start, start + STRETCH_RUNS):
            value = (value + held[run]) * _MULTIPLIER  # It wraps round.
            value ^= (value >> 32) & 0xFFFFFFFF
        for place in range(FINGERPRINTS):
            if value == smallest[place]:
                break
            if value < smallest[place]:
                value, smallest[place] = smallest[place], value
