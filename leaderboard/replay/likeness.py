"""Measures how closely one lap follows another. Importing this loads numba.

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
from leaderboard.replay.playback import path_size, play
from leaderboard.rulesets.likeness import Likeness
from trackgen.track import Track

POINT_SPACING = 12.0  # dirt units, of which a tile has 360
SEARCH_POINTS = 12
ON_THE_LINE = 1.0
MOST_SHIFT_TICKS = 45
# Fewer than these could all match by chance.
FEWEST_CHANGES = 30
FEWEST_POINTS = 100

# Outside these bounds, two honest laps could be alike.
FEWEST_CERTAIN_CHANGES = 60
FEWEST_KINDS_OF_RUN = 12
MOST_WALL_TICKS = 30
MOST_PACE_GAP = 0.03
MOST_TIMES_BUSIER = 4

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Outline(NamedTuple):
    """Ticks count from when the truck leaves its grid slot, so a wait there changes nothing."""

    points: Floats  # x and y, about evenly spaced whatever the speed
    ticks: Ints  # of each telling change of the controls
    controls: Ints  # after each of those
    changes: Ints  # for each tick, the controls of the run that began then, or -1
    runs: int
    kinds_of_run: int  # that differ in their length or controls
    wall_ticks: int  # each time round the track


def outline(track: Track, packed: bytes) -> Outline:
    runs, raw = count_runs(packed), np.frombuffer(packed, np.uint8)
    size = path_size(track.course)
    path, points = np.empty(size, np.int64), np.empty((size // 2, 2))
    count, start_tick, finish_tick, wall_ticks = _drive(
        load(track.course).array, raw, runs, path, points
    )
    lengths = np.frombuffer(packed, "<u2", runs, offset=1).astype(np.int64)
    ticks, lap_ticks = lengths.cumsum() - lengths - start_tick, finish_tick - start_tick
    driven = (ticks >= 0) & (ticks < lap_ticks)
    ticks, controls = ticks[driven], raw[1 + 2 * runs :][driven].astype(np.int64)
    changes = np.full(lap_ticks, -1, np.int64)
    changes[ticks] = controls
    # Tapping to a steady beat matches anyone else's, so a change that repeats one proves nothing.
    telling = np.ones(len(ticks), np.bool_)
    gaps = np.diff(ticks)
    telling[3:] = (controls[3:] != controls[1:-2]) | (gaps[2:] != gaps[:-2])
    return Outline(
        points[:count].copy(),
        ticks[telling],
        controls[telling],
        changes,
        runs=len(ticks),
        kinds_of_run=len(np.unique(256 * gaps + controls[:-1])),
        wall_ticks=wall_ticks // track.laps,
    )


def likeness(lap: Outline, source: Outline) -> Likeness:
    line = _on_the_line(lap.points, source.points) / max(FEWEST_POINTS, len(lap.points))
    scores = np.zeros(2 * MOST_SHIFT_TICKS + 1, np.int64)
    matches = _matching_changes(lap.changes, source.ticks, source.controls, scores)
    inputs = matches / max(FEWEST_CHANGES, len(source.ticks))
    return Likeness(line, inputs, _certainty(lap, source, line, inputs))


def _certainty(lap: Outline, source: Outline, line: float, inputs: float) -> float:
    # Holding the throttle, or running a short macro, is the same for everyone who does it.
    if len(source.ticks) < FEWEST_CERTAIN_CHANGES or source.kinds_of_run < FEWEST_KINDS_OF_RUN:
        return 0.0
    # Walls steer every truck alike.
    is_scraping = max(lap.wall_ticks, source.wall_ticks) > MOST_WALL_TICKS
    # One rule for steering gives one line at any speed, as the medals show.
    is_own_pace = abs(len(lap.changes) / len(source.changes) - 1) > MOST_PACE_GAP
    # Controls that change on nearly every tick match many of anyone's changes.
    is_busy = lap.runs > MOST_TIMES_BUSIER * source.runs
    return max(0.0 if is_scraping or is_own_pace else line, 0.0 if is_busy else inputs)


@kernel(playback)
def _drive(
    course: Ints, packed: NDArray[np.uint8], runs: int, path: Ints, points: Floats
) -> tuple[int, int, int, int]:
    state = local_state()
    play(state, pointer(course), pointer(packed), runs, pointer(path))
    count, start_tick, last_x, last_y = 0, 0, np.inf, np.inf
    for tick in range(state[at.TICK]):
        x, y = path[2 * tick] / at.ONE, path[2 * tick + 1] / at.ONE
        if (x - last_x) ** 2 + (y - last_y) ** 2 >= POINT_SPACING**2:
            points[count, 0] = last_x = x
            points[count, 1] = last_y = y
            count += 1
            if count == 2:
                start_tick = tick
    return count, start_tick, state[at.TICK], state[at.HITS]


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
