"""Measures how closely one lap of a module follows another.

Lengths are shares of the lap's own length, and controls are shares of their ranges, so units do
not matter. Physics that we cannot see may steer every racer alike, as rails do. So a shared line
only flags a lap, and it takes shared inputs to remove one.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from leaderboard.rulesets.likeness import LINE_SHARE, Likeness
from leaderboard.rulesets.progress import Floats, distances
from leaderboard.rulesets.webassembly.packing import Packing, width_of

POINTS_PER_LAP = 800
SEARCH_POINTS = 8  # on each side of the point that is as far along
BEND_POINTS = 8
ON_THE_LINE = 0.0001  # of the length of one time round the track
NUDGE = 0.012  # of a control's range: a change that a copier can make without losing the line
MOST_SHIFT_TICKS = 45
CHANGES_PER_BLOCK = 20  # Each block finds its own shift, so an edited copy may drift.
MOST_BLOCKS = 15
MOST_TIMES_BUSIER = 2
# Fewer than these could all match by chance.
FEWEST_CHANGES = 30
FEWEST_POINTS = 100
# With fewer than these, two honest laps could be alike.
FEWEST_CERTAIN_CHANGES = 60
FEWEST_KINDS_OF_RUN = 12

FINGERPRINTS = 2  # of each kind
STRETCH_CHANGES = 10

Ints = NDArray[np.int64]


class Changes(NamedTuple):
    """The moments at which a lap moves some control by more than its `slack`."""

    ticks: Ints
    values: Ints  # a row for each, of the controls afterwards
    slack: Ints

    def telling(self) -> "Changes":
        """Tapping to a steady beat matches anyone else's, so a repeated change proves nothing."""
        gaps, kept = np.diff(self.ticks), np.ones(len(self.ticks), np.bool_)
        kept[3:] = (self.values[3:] != self.values[1:-2]).any(axis=1) | (gaps[2:] != gaps[:-2])
        return Changes(self.ticks[kept], self.values[kept], self.slack)

    def are_distinctive(self) -> bool:
        """Holding the throttle, or running a short macro, is the same for everyone who does it."""
        kinds = np.unique(_mix(np.column_stack([np.diff(self.ticks), self.values[:-1]]), 0))
        is_long = len(self.telling().ticks) >= FEWEST_CERTAIN_CHANGES
        return is_long and len(kinds) >= FEWEST_KINDS_OF_RUN


class Outline(NamedTuple):
    """Ticks count from when the vehicle leaves the grid, so a wait there changes nothing."""

    points: Floats  # evenly spaced, whatever the speed
    tolerance: float
    exact: Changes
    large: Changes


def outline(packing: Packing, packed: bytes, poses: Floats, laps: int) -> Outline:
    places = poses[:, :3] if len(poses) else np.zeros((1, 3))
    driven = distances(places)
    marks = np.linspace(0, driven[-1], POINTS_PER_LAP * laps)
    points = np.column_stack([np.interp(marks, driven, axis) for axis in places.T])
    start_tick = int(np.searchsorted(driven, marks[1]))
    exact, large = _changes(packing, packed, start_tick, len(places) - 1)
    return Outline(points, driven[-1] / laps * ON_THE_LINE, exact, large)


def likeness(lap: Outline, source: Outline) -> Likeness:
    line = _shared_line(lap, source)
    exact, nudged = _shared(lap.exact, source.exact), _shared(lap.large, source.large)
    certain = [
        share
        for share, theirs in ((exact, source.exact), (nudged * (line >= LINE_SHARE), source.large))
        if share and theirs.are_distinctive()
    ]
    return Likeness(line, max(exact, nudged), max(certain, default=0.0))


def fingerprints(packing: Packing, packed: bytes, finish_tick: int, seed: int) -> list[int]:
    """The smallest hashes of stretches of changes (MinHash). Nudges leave the second kind alone."""
    exact, large = _changes(packing, packed, 0, finish_tick)
    moves = np.diff(large.values, axis=0)
    directions = np.sign(moves) * (abs(moves) > large.slack)
    found = []
    for ticks, values in ((exact.ticks, exact.values[1:]), (large.ticks, directions)):
        if len(values) >= STRETCH_CHANGES:
            each = _mix(np.column_stack([np.diff(ticks), values]), seed)
            stretches = _mix(sliding_window_view(each, STRETCH_CHANGES), seed)
            found += np.unique(stretches)[:FINGERPRINTS].tolist()
    return found


def _mix(rows: Ints, seed: int) -> Ints:
    """A hash of each row."""
    hashes = np.full(len(rows), seed, np.int64)
    for column in rows.T:
        hashes = (hashes + column) * 6364136223846793005  # It wraps round.
        hashes ^= (hashes >> 32) & 0xFFFFFFFF
    return hashes


def _changes(packing: Packing, packed: bytes, start: int, end: int) -> tuple[Changes, Changes]:
    """Every change between two ticks, and those that are more than a nudge."""
    first, *rest = packing.columns(packed)
    lengths = np.frombuffer(first, "<u2").astype(np.int64)
    widths = map(width_of, packing.controls)
    columns = [np.frombuffer(each, f"<u{width}") for each, width in zip(rest, widths, strict=True)]
    ticks, values = lengths.cumsum() - lengths, np.column_stack(columns).astype(np.int64)
    slack = np.array([int(NUDGE * (each.max - each.min)) for each in packing.controls])
    driven = (ticks >= start) & (ticks < end)
    large = driven & (abs(np.diff(values, axis=0, prepend=values[:1])) > 2 * slack).any(axis=1)
    return (
        Changes(ticks[driven] - start, values[driven], 0 * slack),
        Changes(ticks[large] - start, values[large], slack),
    )


def _shared(lap: Changes, source: Changes) -> float:
    """The share of the source's changes that the lap makes too, at the same moments."""
    theirs = source.telling()
    if not len(lap.ticks) or not (count := len(theirs.ticks)):
        return 0.0
    chosen = np.linspace(0, count - 1, min(count, CHANGES_PER_BLOCK * MOST_BLOCKS)).astype(int)
    row_at = np.full(max(lap.ticks[-1], theirs.ticks[-1]) + 2 * MOST_SHIFT_TICKS + 1, -1)
    row_at[lap.ticks + MOST_SHIFT_TICKS] = np.arange(len(lap.ticks))
    rows = sliding_window_view(row_at, 2 * MOST_SHIFT_TICKS + 1)[theirs.ticks[chosen]]
    matches = rows >= 0
    for own, other, slack in zip(lap.values.T, theirs.values[chosen].T, lap.slack, strict=True):
        matches &= abs(own[rows] - other[:, None]) <= slack
    blocks = np.array_split(matches, max(1, len(chosen) // CHANGES_PER_BLOCK))
    matched = sum(int(block.sum(axis=0).max()) for block in blocks)
    # Controls that change on nearly every tick match many of anyone's changes.
    calm = min(1.0, MOST_TIMES_BUSIER * len(source.ticks) / len(lap.ticks))
    return calm * matched / max(FEWEST_CHANGES, len(chosen))


def _shared_line(lap: Outline, source: Outline) -> float:
    """The share of the lap's bends that lie on the source's line. Anyone can drive straight."""
    points, line, reach = lap.points, source.points, BEND_POINTS
    middles = (points[: -2 * reach] + points[2 * reach :]) / 2
    bulges = np.linalg.norm(points[reach:-reach] - middles, axis=1)
    bends = reach + np.flatnonzero(bulges > source.tolerance)
    near = np.clip(bends[:, None] + np.arange(-SEARCH_POINTS, SEARCH_POINTS), 0, len(line) - 2)
    offsets, sides = points[bends, None] - line[near], np.diff(line, axis=0)[near]
    along = (offsets * sides).sum(axis=2) / np.maximum((sides**2).sum(axis=2), 1e-300)
    gaps = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * sides, axis=2)
    return int((gaps <= source.tolerance).any(axis=1).sum()) / max(FEWEST_POINTS, len(bends))
