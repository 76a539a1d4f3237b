"""Finds where a hand-made road meets itself. It may do so once, by crossing on a bridge."""

import numpy as np

from trackgen.circuit.controls import Centre
from trackgen.circuit.crossing import BRIDGE_HEIGHT, Crossing, overlapping_pairs, ramp_weights
from trackgen.circuit.curve import (
    HEIGHT,
    Indices,
    Reals,
    X,
    Z,
    apart,
    ground_length,
    length,
    rounded,
)

_LONGEST_ARM = 6  # clearances, which straight roads need to cross at 20 degrees
_RAMP_POINTS = 40


def checked_crossing(centre: Centre, clearance: float) -> Crossing | None:
    """The road's one crossing, if it has one. Raises BadLayout for any other overlap."""
    curve, count = centre.curve, len(centre.curve)
    first, second = overlapping_pairs(curve, clearance)
    found = None
    while len(first):
        # The closest pair that is left, and the two stretches of road that it lies on.
        closest = int(np.argmin(rounded(ground_length(curve[first] - curve[second]), 100)))
        here, there = sorted((int(first[closest]), int(second[closest])))
        arm, other = _stretch(first, here, count), _stretch(first, there, count)
        where = f"near the point {centre.name(here)} and near the point {centre.name(there)}"
        if there in arm or not _crosses(curve, arm, other):
            raise centre.refusal(
                there,
                f"The road overlaps itself {where}, which would be a shortcut. Keep the middles "
                f"of the two stretches {clearance:g} apart, or cross them squarely.",
            )
        if found:
            raise centre.refusal(
                there,
                f"The road crosses itself a second time, {where}. A circuit may have one crossing.",
            )
        found = _crossing(curve, arm, other)
        too_long = 2 * found.reach * length(curve) / count > _LONGEST_ARM * clearance
        if too_long or _points_between(found, count) < 1:
            raise centre.refusal(
                there,
                f"The road overlaps itself for too long where it crosses, {where}. Cross more "
                "squarely, with a wider loop on each side.",
            )
        elsewhere = ~np.isin(first, np.concatenate((arm, other)))
        first, second = first[elsewhere], second[elsewhere]
    return found


def with_headroom(curve: Reals, crossing: Crossing) -> Reals:
    """Raise the bridge by as much as it lacks to clear the whole tunnel."""
    count = len(curve)
    span = np.arange(-crossing.reach, crossing.reach + 1)
    deck, floor = (curve[(middle + span) % count, HEIGHT] for middle in crossing[:2])
    lift = max(BRIDGE_HEIGHT - (deck.min() - floor.max()), 0)
    ramp = min(_RAMP_POINTS, _points_between(crossing, count))
    curve = curve.copy()
    curve[:, HEIGHT] += lift * ramp_weights(count, crossing.bridge, crossing.reach, ramp)
    return curve


def _stretch(points: Indices, point: int, count: int) -> Indices:
    """The unbroken run of `points` that holds `point`, in driving order."""
    gaps = np.setdiff1d(np.arange(count), points)
    ahead, behind = (int(((gaps - point) * way % count).min(initial=count)) for way in (1, -1))
    return np.arange(point - behind + 1, point + ahead) % count


def _crosses(curve: Reals, arm: Indices, other: Indices) -> bool:
    """Whether `other` begins on one side of `arm` and ends on the other."""
    sides = set()
    for end in curve[other[[0, -1]]]:
        beside = arm[np.argmin(ground_length(curve[arm] - end))]
        forward, out = curve[(beside + 1) % len(curve)] - curve[beside], end - curve[beside]
        sides.add(bool(forward[X] * out[Z] > forward[Z] * out[X]))
    return len(sides) == 2


def _crossing(curve: Reals, arm: Indices, other: Indices) -> Crossing:
    """The higher arm is the bridge. If they are about level, `arm` is."""
    top, bottom = int(arm[len(arm) // 2]), int(other[len(other) // 2])
    if curve[bottom, HEIGHT] > curve[top, HEIGHT] + 0.5:
        top, bottom = bottom, top
    return Crossing(top, bottom, max(len(arm), len(other)) // 2 + 1)


def _points_between(crossing: Crossing, count: int) -> int:
    """From the bridge to the tunnel, round the shorter loop."""
    return int(apart(np.array(crossing.bridge), crossing.tunnel, count)) - 2 * crossing.reach
