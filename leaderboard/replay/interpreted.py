"""Replay in plain Python, for processes that replay too seldom to be worth loading numba."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

from leaderboard.replay.inputs import count_runs
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.tick import reset, step
from leaderboard.replay.playback import path_size, play
from leaderboard.replay.verdicts import conclude, course_salt
from leaderboard.rulesets.inputs import Run
from leaderboard.rulesets.interface import PackedLap
from leaderboard.rulesets.verdicts import Verdict
from trackgen.track import Track


def judge(track: Track, laps: Sequence[PackedLap]) -> list[Verdict]:
    """A verdict for each lap, given as its packed inputs and its claimed time, if any."""
    salt = course_salt(track.course)
    state, path = [0] * at.STATE_SIZE, array("q", [0]) * path_size(track.course)
    verdicts = []
    for packed, claimed_ms in laps:
        play(state, track.course, packed, count_runs(packed), path)
        verdicts.append(conclude(state, memoryview(path), salt, claimed_ms))
    return verdicts


def states(course: Sequence[int], runs: Iterable[Run]) -> Iterator[list[int]]:
    """The state at the start and after each tick, up to the finish. It is one list, reused."""
    state = [0] * at.STATE_SIZE
    reset(state, course)
    yield state
    for ticks, steer, buttons in runs:
        for _ in range(ticks):
            step(state, course, steer, buttons)
            yield state
            if state[at.FINISH_MS]:
                return
