"""Checks hand-made control points, and draws the centre line through them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trackgen import layouts
from trackgen.circuit.curve import (
    Indices,
    Reals,
    X,
    Z,
    centripetal_spline,
    chords,
    length,
    resampled,
    rounded,
    smoothed,
)
from trackgen.layouts import BadLayout, entry_name, without_closing_repeat

Controls = Sequence[tuple[float, float, float]]

# As on generated circuits. The physics relies on it: a truck passes at most one point in a tick.
_POINT_SPACING = 4.5
_FARTHEST = 1900  # A course cannot reach much further from 0.


class Centre(NamedTuple):
    """An evenly spaced centre line, which can say what control point each of its points is near."""

    curve: Reals
    controls: Controls
    nearest_controls: Indices

    def name(self, point: int) -> str:
        return entry_name(self.controls, int(self.nearest_controls[point]))

    def refusal(self, point: int, message: str) -> BadLayout:
        return BadLayout(message, "points", int(self.nearest_controls[point]))


def centre_through(points: Controls) -> Centre:
    """It begins at the first control point. Raises BadLayout."""
    controls = without_closing_repeat(points)
    _check_numbers(controls)
    corners = np.array(controls, dtype=np.float64)
    _check_gaps(controls, chords(corners))
    samples, nearest = centripetal_spline(corners)
    lap = length(samples)
    if not layouts.MIN_LENGTH <= lap <= layouts.MAX_LENGTH:
        raise _bad_length(f"{lap:,.0f}")
    # The control's index rides along as a fourth column, which resampling leaves near its place.
    spaced = resampled(np.column_stack((samples, nearest)), int(lap / _POINT_SPACING + 0.5))
    curve = resampled(smoothed(spaced[:, :3]))
    nearest_controls = rounded(spaced[:, 3]).astype(np.int64) % len(controls)
    return Centre(_within_reach(curve), controls, nearest_controls)


def _check_numbers(controls: Controls) -> None:
    if not layouts.MIN_POINTS <= len(controls) <= layouts.MAX_POINTS:
        raise BadLayout(
            f"A circuit needs {layouts.MIN_POINTS} to {layouts.MAX_POINTS} points, "
            f"and this one has {len(controls)}.",
            "points",
        )
    far, high = layouts.MAX_COORDINATE, layouts.MAX_HEIGHT
    for index, (x, height, z) in enumerate(controls):
        if not (abs(x) <= far and abs(height) <= high and abs(z) <= far):  # NaN fails too.
            raise BadLayout(
                f"The point {entry_name(controls, index)} is out of range. A point is [x, height, "
                f"z], with its height within {high} of 0, and x and z within {far:,}.",
                "points",
                index,
            )


def _check_gaps(controls: Controls, gaps: Reals) -> None:
    before = int(np.argmin(gaps))
    if gaps[before] < layouts.MIN_POINT_GAP:
        first, second = sorted((before, (before + 1) % len(controls)))
        raise BadLayout(
            f"The point {entry_name(controls, second)} is at the same place on the ground as "
            f"{entry_name(controls, first)}. A point is [x, height, z]. Remove one of the two, or "
            f"move them at least {layouts.MIN_POINT_GAP} apart.",
            "points",
            second,
        )
    # The spline is longer still, and would take time and memory in proportion.
    if (least := float(np.cumsum(gaps)[-1])) > layouts.MAX_LENGTH:
        raise _bad_length(f"over {int(least):,}")


def _bad_length(found: str) -> BadLayout:
    return BadLayout(
        f"A circuit must be {layouts.MIN_LENGTH} to {layouts.MAX_LENGTH:,} circuit units long, and "
        f"this one is {found}. Scale its points: a generated circuit is about 2,000 long.",
        "points",
    )


def _within_reach(curve: Reals) -> Reals:
    """The curve where it is, or centred on 0 if it lies too far out."""
    ground = curve[:, [X, Z]]
    if np.abs(ground).max() <= _FARTHEST:
        return curve
    x, z = rounded((ground.min(axis=0) + ground.max(axis=0)) * 0.5)
    centred: Reals = curve - np.array([x, 0, z])
    return centred
