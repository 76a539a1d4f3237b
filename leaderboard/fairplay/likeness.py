"""How closely one lap follows another. Importing this loads numba.

A copy made from a ghost keeps the line, with inputs of its own. A copy made from inputs keeps
their timing, although one change can send the truck off the line. So both are measured.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.replay import playback
from leaderboard.replay.compiled import kernel, load, local_state, pointer
from leaderboard.replay.inputs import count_runs
from leaderboard.replay.physics import state as at
from leaderboard.replay.playback import PATH_SIZE, play
from trackgen.track import Track

POINT_SPACING = 12.0  # dirt units, of which a tile has 360
SEARCH_POINTS = 12
ON_THE_LINE = 1.0
LINE_SHARE = 0.45
INPUT_SHARE = 0.8
MOST_SHIFT_TICKS = 45
# Fewer than these could all match by chance.
FEWEST_CHANGES = 30
FEWEST_POINTS = 100

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Outline(NamedTuple):
    points: Floats  # x and y, about evenly spaced whatever the speed
    ticks: Ints  # of each telling change of the controls
    controls: Ints  # after each of those
    changes: Ints  # for each tick, the controls of the run that began then, or -1


class Likeness(NamedTuple):
    """The shares, from 0 to 1, of a lap's line and of its inputs that match another's."""

    line: float
    inputs: float

    @property
    def degree(self) -> float:
        """From 1 up, the lap is a near copy."""
        return max(self.line / LINE_SHARE, self.inputs / INPUT_SHARE)


def outline(track: Track, packed: bytes) -> Outline:
    runs, raw = count_runs(packed), np.frombuffer(packed, np.uint8)
    path, points = np.empty(PATH_SIZE, np.int64), np.empty((PATH_SIZE // 2, 2))
    count, finish_tick = _drive(load(track.course).array, raw, runs, path, points)
    lengths = np.frombuffer(packed, "<u2", runs, offset=1).astype(np.int64)
    ticks = lengths.cumsum() - lengths
    driven = ticks < finish_tick
    ticks, controls = ticks[driven], raw[1 + 2 * runs :][driven].astype(np.int64)
    changes = np.full(finish_tick, -1, np.int64)
    changes[ticks] = controls
    # Tapping to a steady beat matches anyone else's, so a change that repeats one proves nothing.
    telling = np.ones(len(ticks), np.bool_)
    gaps = np.diff(ticks)
    telling[3:] = (controls[3:] != controls[1:-2]) | (gaps[2:] != gaps[:-2])
    return Outline(points[:count].copy(), ticks[telling], controls[telling], changes)


def likeness(lap: Outline, source: Outline) -> Likeness:
    line = _on_the_line(lap.points, source.points) / max(FEWEST_POINTS, len(lap.points))
    scores = np.zeros(2 * MOST_SHIFT_TICKS + 1, np.int64)
    matches = _matching_changes(lap.changes, source.ticks, source.controls, scores)
    return Likeness(line, matches / max(FEWEST_CHANGES, len(source.ticks)))


@kernel(playback)
def _drive(
    course: Ints, packed: NDArray[np.uint8], runs: int, path: Ints, points: Floats
) -> tuple[int, int]:
    state = local_state()
    play(state, pointer(course), pointer(packed), runs, pointer(path))
    count, last_x, last_y = 0, np.inf, np.inf
    for tick in range(state[at.TICK]):
        x, y = path[2 * tick] / at.ONE, path[2 * tick + 1] / at.ONE
        if (x - last_x) ** 2 + (y - last_y) ** 2 >= POINT_SPACING**2:
            points[count, 0] = last_x = x
            points[count, 1] = last_y = y
            count += 1
    return count, state[at.TICK]


@kernel()
def _on_the_line(points: Floats, line: Floats) -> int:
    """Counts the points near `line`, walking along both so that each keeps to its own arm."""
    count = nearest = 0
    for index in range(len(points)):
        least = np.inf
        for start in range(nearest, min(nearest + SEARCH_POINTS, len(line) - 1)):
            x, y = points[index, 0] - line[start, 0], points[index, 1] - line[start, 1]
            dx, dy = line[start + 1, 0] - line[start, 0], line[start + 1, 1] - line[start, 1]
            along = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy)))
            squared = (x - along * dx) ** 2 + (y - along * dy) ** 2
            if squared < least:
                least, nearest = squared, start
        count += least <= ON_THE_LINE**2
    return count


@kernel()
def _matching_changes(changes: Ints, their_ticks: Ints, theirs: Ints, scores: Ints) -> int:
    """Counts their changes that the lap makes at the same tick, in the best alignment of the two.

    `scores` holds the best count so far for each shift. A shift may drift, at a cost of one
    change a tick: cheap for an edited copy, and no help to a lap that only matches by chance.
    """
    for index in range(len(theirs)):
        for shift in range(len(scores)):
            tick = their_ticks[index] + shift - MOST_SHIFT_TICKS
            if 0 <= tick < len(changes) and changes[tick] == theirs[index]:
                scores[shift] += 1
        for shift in range(1, len(scores)):
            scores[shift] = max(scores[shift], scores[shift - 1] - 1)
        for shift in range(len(scores) - 2, -1, -1):
            scores[shift] = max(scores[shift], scores[shift + 1] - 1)
    best = 0
    for score in scores:
        best = max(best, score)
    return best
