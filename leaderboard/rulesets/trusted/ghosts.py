"""A ghost that a game's server sent, with whatever it left out worked out from its path."""

import numpy as np
from msgspec import UNSET

from leaderboard.rulesets.interface import Trace
from leaderboard.rulesets.progress import Floats, distances, progress_along
from leaderboard.rulesets.timed_by import timed_by
from leaderboard.rulesets.trusted.timings import Timing
from trackgen.track import AnyTrack


def trace(timing: Timing, track: AnyTrack) -> Trace:
    ghost, time_ms = timing.ghost, timing.splits_ms[-1]
    assert ghost is not None
    interval, ticks = int(ghost.interval_ticks or 1), int(ghost.ticks or 1)
    places, last = np.array([ghost.x, ghost.y]).T, len(ghost.x) - 1
    samples_per_ms = ticks / interval / time_ms
    marks = [min(round(split * samples_per_ms), last) for split in timing.splits_ms[:-1]]
    progress = progress_along(distances(places), [0, *marks, last], track)
    return Trace(
        interval_ticks=interval,
        ticks=ticks,
        time_ms=time_ms,
        splits_ms=timing.splits_ms,
        x=ghost.x,
        y=ghost.y,
        heading=(np.round(ghost.heading or _headings(places)) % 360).astype(int).tolist(),
        progress=np.round(progress).astype(int).tolist(),
        height=ghost.height or UNSET,
        timed_by=timed_by(True),
    )


def _headings(places: Floats) -> Floats:
    """A vehicle that stands still faces the way in which it next moves, or else last moved."""
    steps = np.gradient(places, axis=0)
    moving = np.flatnonzero(steps.any(axis=1))
    if moving.size:
        steps = steps[moving[moving.searchsorted(range(len(steps))).clip(max=moving.size - 1)]]
    headings: Floats = np.degrees(np.arctan2(steps[:, 1], steps[:, 0]))
    return headings
