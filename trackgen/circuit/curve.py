"""Arithmetic on closed curves that gives the same bits on every machine.

IEEE 754 fixes the result of each +, -, *, / and square root, so only those are used, one at a
time. The platform's cosine, `np.sum`, `np.hypot` and `np.interp` all differ between machines.
"""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]  # A curve has a row for each point: x, height, z.
Indices = NDArray[np.int64]

X, HEIGHT, Z = 0, 1, 2
SAMPLES_A_SPAN = 40
_SMOOTHING_PASSES = 20


def cosine(turns: Reals) -> Reals:
    """The cosine of an angle in turns, by twelve terms of its series."""
    angle = (turns - np.floor(turns + 0.5)) * 6.283185307179586
    value = np.ones_like(angle)
    for k in range(24, 0, -2):
        value = 1 - value * (angle * angle) / (k * (k - 1))
    return value


def sine(turns: Reals) -> Reals:
    return cosine(turns - 0.25)


def rounded(values: Reals, scale: int = 1) -> Reals:
    """To the nearest 1/`scale`; halves go up."""
    return np.floor(values * scale + 0.5) / scale


def shifted(values: Reals, by: int) -> Reals:
    """Row i of the result is row i + `by`, round the loop."""
    return np.roll(values, -by, axis=0)


def ground_length(vectors: Reals) -> Reals:
    return np.sqrt(vectors[:, X] * vectors[:, X] + vectors[:, Z] * vectors[:, Z])


def chords(curve: Reals) -> Reals:
    """The distance over the ground from each point to the next."""
    return ground_length(shifted(curve, 1) - curve)


def length(curve: Reals) -> float:
    return float(np.cumsum(chords(curve))[-1])


def rises(curve: Reals) -> Reals:
    """How far the road climbs or falls from each point to the next."""
    return np.abs(shifted(curve, 1) - curve)[:, HEIGHT]


def apart(first: Indices, second: Indices | int, count: int) -> Indices:
    """How many points lie between two indices, the short way round."""
    gap: Indices = np.abs(first - second)
    return np.minimum(gap, count - gap)


def catmull_rom(controls: Reals) -> Reals:
    p0, p1, p2, p3 = (shifted(controls, by)[:, None] for by in (-1, 0, 1, 2))
    t = (np.arange(SAMPLES_A_SPAN) / SAMPLES_A_SPAN)[:, None]
    cubic = 3 * (p1 - p2) + p3 - p0
    square = 2 * p0 - 5 * p1 + 4 * p2 - p3
    samples: Reals = p1 + 0.5 * (((cubic * t + square) * t + (p2 - p0)) * t)
    return samples.reshape(-1, 3)


def centripetal_spline(controls: Reals) -> tuple[Reals, Reals]:
    """Samples about 1 apart, and how far round each is, counted in controls.

    Unlike `catmull_rom`, it makes no loop or cusp where a short span follows a long one.
    """
    gaps = chords(controls)
    after = np.sqrt(gaps)[:, None]
    before = shifted(after, -1)
    out = (shifted(controls, 1) - controls) / after
    velocity = (shifted(out, -1) * after + out * before) / (before + after)
    counts = gaps.astype(np.int64) + 8
    span = np.repeat(np.arange(len(controls)), counts)
    t = np.concatenate([np.arange(count) / count for count in counts])[:, None]
    start, end = velocity[span], shifted(velocity, 1)[span]
    cubic = start + end - 2 * out[span]
    square = out[span] - start - cubic
    return controls[span] + ((cubic * t + square) * t + start) * t * after[span], span + t[:, 0]


def resampled(curve: Reals, count: int | None = None) -> Reals:
    """`count` points, or as many again, evenly spaced over the ground from the same first point."""
    count = count or len(curve)
    steps = chords(curve)
    reached = np.concatenate(([0.0], np.cumsum(steps)))
    wanted = np.arange(count) * (reached[-1] / count)
    before = np.searchsorted(reached, wanted, side="right") - 1
    share = (wanted - reached[before]) / steps[before]
    points: Reals = curve[before] + (shifted(curve, 1) - curve)[before] * share[:, None]
    return points


def smoothed(curve: Reals) -> Reals:
    for _ in range(_SMOOTHING_PASSES):
        curve = (shifted(curve, -1) + shifted(curve, 1)) * 0.25 + curve * 0.5
    return curve


def bends(curve: Reals) -> Reals:
    """The curvature at each point of an evenly spaced curve: one over the corner's radius."""
    step = length(curve) / len(curve)
    return ground_length(shifted(curve, -1) + shifted(curve, 1) - 2 * curve) / (step * step)
