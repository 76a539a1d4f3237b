"""A module's poses, as a ghost and as the state at each tick."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from leaderboard.rulesets.interface import Trace
from leaderboard.rulesets.progress import Floats, distances, progress_along
from leaderboard.rulesets.verdicts import Verdict
from leaderboard.rulesets.webassembly.host import Playback
from trackgen.track import AnyTrack

SAMPLES_PER_SECOND = 15
DIGITS = 5  # of the lap's extent, whatever its units


def poses_of(playback: Playback) -> Floats:
    """A row for each tick from 0: x, y, height and heading."""
    return np.frombuffer(playback.poses, "<f4").reshape(-1, 5)[:, :4].astype(np.float64)


def states(playback: Playback) -> Iterator[dict[str, object]]:
    checkpoints = np.frombuffer(playback.poses, "<i4")[4::5].tolist()
    for tick, pose in enumerate(poses_of(playback).tolist()):
        fields = dict(zip(("x", "y", "height", "heading"), pose, strict=True))
        yield {"tick": tick, **fields, "checkpoints": checkpoints[tick]}


def trace(playback: Playback, verdict: Verdict, tick_rate: int, track: AnyTrack) -> Trace:
    poses = poses_of(playback) if playback.poses else np.zeros((1, 4))
    last, interval = len(poses) - 1, max(1, round(tick_rate / SAMPLES_PER_SECOND))
    ticks = [*range(0, last, interval), last]
    places = poses[:, :3]
    decimals = max(0, DIGITS - 1 - floor(log10(np.ptp(places, axis=0).max() or 1)))
    x, y, height = places[ticks].round(decimals).T.tolist()
    progress = progress_along(distances(places), [0, *playback.split_ticks, last], track)
    return Trace(
        interval_ticks=interval,
        ticks=last,
        time_ms=verdict.time_ms,
        splits_ms=verdict.splits_ms,
        x=x,
        y=y,
        heading=(np.degrees(poses[ticks, 3]).round() % 360).astype(int).tolist(),
        progress=progress[ticks].round().astype(int).tolist(),
        height=height,
    )
