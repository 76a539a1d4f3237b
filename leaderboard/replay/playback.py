"""Plays packed inputs through the physics. Like the physics, this runs compiled or not."""

from collections.abc import MutableSequence, Sequence

from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import Course, State
from leaderboard.replay.physics.tick import reset, step
from leaderboard.rulesets.inputs import MAX_STEER
from trackgen.course import tick_limit


def path_size(course: Course) -> int:
    return 2 * tick_limit(course)


def play(
    state: State, course: Course, packed: Sequence[int], runs: int, path: MutableSequence[int]
) -> None:
    """Drive to the finish or the end of the inputs, writing each tick's x and y to `path`."""
    reset(state, course)
    limit = tick_limit(course)
    for run in range(runs):
        ticks = packed[1 + 2 * run] + 256 * packed[2 + 2 * run]
        controls = packed[1 + 2 * runs + run]
        for tick in range(state[at.TICK], min(limit, state[at.TICK] + ticks)):
            step(state, course, (controls >> 3) - MAX_STEER, controls & 7)
            path[2 * tick] = state[at.X]
            path[2 * tick + 1] = state[at.Y]
            if state[at.FINISH_MS] != 0:
                return
