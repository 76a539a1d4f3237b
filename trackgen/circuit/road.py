"""Draws a circuit's road, again and again from one stream until it is sound."""

from typing import NamedTuple

import numpy as np

from trackgen.circuit.crossing import Crossing, bridged, crossed, find_crossing, ramp_points
from trackgen.circuit.curve import (
    HEIGHT,
    Reals,
    apart,
    bends,
    catmull_rom,
    chords,
    cosine,
    resampled,
    rounded,
    shifted,
    sine,
    smoothed,
)
from trackgen.stream import Stream
from trackgen.track import VERGE

GATES = 10
STEEPEST = 0.2
_HILL_HEIGHT = 24
_MARGIN = 4  # kept clear beyond the barriers
_SMOOTHING_PASSES = 20
_START_POINTS = 10  # on each side of the finish, which should be straight
_START_RADIUS = 120


class Road(NamedTuple):
    """Point 0 is the finish."""

    points: Reals
    half_width: float
    crossing: Crossing
    tightest_radius: float


def draw_road(stream: Stream, *, hills: bool) -> Road:
    while (road := _attempt(stream, hills=hills)) is None:
        pass
    return road


def _attempt(stream: Stream, *, hills: bool) -> Road | None:
    controls, half_width = _draw_controls(stream, hills=hills)
    curve = resampled(crossed(resampled(catmull_rom(controls))))
    curve = resampled(smoothed(curve, _SMOOTHING_PASSES))
    barrier = half_width + VERGE
    bend = bends(curve)
    tightest_radius = 1 / float(bend.max())
    if tightest_radius < barrier + _MARGIN:
        return None
    crossing = find_crossing(curve, 2 * barrier + _MARGIN)
    if crossing is None:
        return None
    curve = bridged(curve, crossing)
    rises = np.abs(shifted(curve, 1) - curve)[:, HEIGHT]
    finish = _find_finish(bend, crossing)
    if finish is None or (rises > STEEPEST * chords(curve)).any():
        return None
    bridge, tunnel = ((middle - finish) % len(curve) for middle in crossing[:2])
    points = rounded(shifted(curve, finish), 100)
    return Road(points, half_width, Crossing(bridge, tunnel, crossing.reach), tightest_radius)


def _draw_controls(stream: Stream, *, hills: bool) -> tuple[Reals, float]:
    count = stream.integer(9, 13)
    base_radius = stream.real(240, 320)
    squash = stream.real(0.72, 1)
    rotation = np.array(stream.real(0, 1))
    half_width = stream.integer(80, 105) / 10
    radii = base_radius * np.array([stream.real(0.62, 1.36) for _ in range(count)])
    # A flat circuit draws heights too, so that it stays in step with its hilly twin.
    heights = np.array([stream.real(0, _HILL_HEIGHT if hills else 0) for _ in range(count)])
    angles = np.arange(count) / count
    u, v = radii * cosine(angles), radii * sine(angles) * squash
    cos, sin = cosine(rotation), sine(rotation)
    return np.column_stack((u * cos - v * sin, heights, u * sin + v * cos)), half_width


def _find_finish(bend: Reals, crossing: Crossing) -> int | None:
    """The straightest place that is off the ramps and puts no gate on the crossing."""
    count = len(bend)
    spacing = count // GATES
    index = np.arange(count)
    worst = np.max([shifted(bend, by) for by in range(-_START_POINTS, _START_POINTS + 1)], axis=0)
    for middle in (crossing.bridge, crossing.tunnel):
        worst[apart(index, middle, count) <= crossing.reach + ramp_points(count)] = np.inf
        worst[apart(index % spacing, middle % spacing, spacing) <= crossing.reach] = np.inf
    finish = int(np.argmin(worst))
    return finish if worst[finish] <= 1 / _START_RADIUS else None
