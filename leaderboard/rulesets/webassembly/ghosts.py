"""A module's poses, as a ghost and as the state at each tick."""

from collections.abc import Iterator
from itertools import pairwise
from math import floor, log10

import numpy as np
from numpy.typing import NDArray

from leaderboard.rulesets.interface import Trace
from leaderboard.rulesets.verdicts import Verdict
from leaderboard.rulesets.webassembly.host import Playback

SAMPLES_PER_SECOND = 15
DIGITS = 5  # of the lap's extent, whatever its units

Floats = NDArray[np.float64]


def poses_of(playback: Playback) -> Floats:
    """A row for each tick from 0: x, y, height and heading."""
    return np.frombuffer(playback.poses, "<f4").reshape(-1, 5)[:, :4].astype(np.float64)


def distances(places: Floats) -> Floats:
    """How far along its path each place is."""
    return np.concatenate([[0], np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum()])


def states(playback: Playback) -> Iterator[dict[str, object]]:
    checkpoints = np.frombuffer(playback.poses, "<i4")[4::5].tolist()
    for tick, pose in enumerate(poses_of(playback).tolist()):
        fields = dict(zip(("x", "y", "height", "heading"), pose, strict=True))
        yield {"tick": tick, **fields, "checkpoints": checkpoints[tick]}


def trace(playback: Playback, verdict: Verdict, tick_rate: int, full_progress: int) -> Trace:
    poses = poses_of(playback) if playback.poses else np.zeros((1, 4))
    last, interval = len(poses) - 1, max(1, round(tick_rate / SAMPLES_PER_SECOND))
    ticks = [*range(0, last, interval), last]
    places = poses[:, :3]
    decimals = max(0, DIGITS - 1 - floor(log10(np.ptp(places, axis=0).max() or 1)))
    x, y, height = places[ticks].round(decimals).T.tolist()
    progress = _progress(distances(places), [0, *playback.split_ticks, last])
    return Trace(
        interval_ticks=interval,
        ticks=last,
        time_ms=verdict.time_ms,
        splits_ms=verdict.splits_ms,
        x=x,
        y=y,
        heading=(np.degrees(poses[ticks, 3]).round() % 360).astype(int).tolist(),
        progress=(progress[ticks] * full_progress).round().astype(int).tolist(),
        height=height,
    )


def _progress(driven: Floats, marks: list[int]) -> Floats:
    """From 0 to 1. Two laps agree at each split, whatever lines they took."""
    progress = np.zeros(len(driven))
    for number, (start, end) in enumerate(pairwise(marks)):
        part = driven[start : end + 1] - driven[start]
        progress[start : end + 1] = number + part / (part[-1] or 1)
    return progress / (len(marks) - 1)
