"""Builds a circuit's road through hand-made control points, and checks that it is sound.

A truck knows only the stretch of road that it is on, and its barriers. So a road that neither folds
nor runs into itself has no shortcut.
"""

import numpy as np

from trackgen import layouts
from trackgen.circuit.controls import Centre, centre_through
from trackgen.circuit.crossing import Crossing
from trackgen.circuit.curve import HEIGHT, Reals, bends, chords, rises, rounded, shifted
from trackgen.circuit.overlaps import checked_crossing, with_headroom
from trackgen.circuit.road import (
    GATES,
    START_POINTS,
    START_RADIUS,
    STEEPEST,
    Road,
    bends_near,
    clearance,
    least_radius,
)
from trackgen.layouts import BadLayout
from trackgen.spec import Spline


def checked_road(layout: Spline) -> Road:
    """Raises BadLayout."""
    half_width = _checked_half_width(layout)
    centre = centre_through(layout.points)
    curve, bend = centre.curve, bends(centre.curve)
    _check_corners(centre, bend, half_width)
    crossing = checked_crossing(centre, clearance(half_width))
    _check_slopes(centre, curve, "Bring the heights there closer, or move the points apart.")
    if crossing:
        curve = with_headroom(curve, crossing)
        advice = "That is on the ramp to the bridge. Make the loop longer, or flatter there."
        _check_slopes(centre, curve, advice)
    finish = _find_finish(centre, bend, crossing)
    crossing = crossing and crossing.counted_from(finish, len(curve))
    return Road(
        points=rounded(shifted(curve, finish), 100),
        half_width=half_width,
        hills=len({point[HEIGHT] for point in layout.points}) > 1,
        gates=_place_gates(len(curve), crossing),
        crossing=crossing,
        tightest_radius=1 / float(bend.max()),
    )


def _checked_half_width(layout: Spline) -> float:
    if not layouts.MIN_HALF_WIDTH <= layout.half_width <= layouts.MAX_HALF_WIDTH:
        raise BadLayout(
            f"The half-width must be from {layouts.MIN_HALF_WIDTH} to {layouts.MAX_HALF_WIDTH} "
            f"circuit units, not {layout.half_width}.",
            "half_width",
        )
    return float(layout.half_width)


def _check_corners(centre: Centre, bend: Reals, half_width: float) -> None:
    worst = int(np.argmax(bend))
    radius, least = 1 / float(bend[worst]), least_radius(half_width)
    if radius < least:
        raise centre.refusal(
            worst,
            f"The corner near the point {centre.name(worst)} is so tight that the road folds over "
            f"itself: its radius is {int(radius * 10) / 10:g}, and this width needs {least:g}. "
            "Spread the points there into a wider turn.",
        )


def _check_slopes(centre: Centre, curve: Reals, advice: str) -> None:
    slope = rises(curve) / chords(curve)
    worst = int(np.argmax(slope))
    if slope[worst] > STEEPEST:
        raise centre.refusal(
            worst,
            f"The slope near the point {centre.name(worst)} is too steep to drive: it is "
            f"{np.ceil(slope[worst] * 100):.0f}%, and the most is {STEEPEST:.0%}. {advice}",
        )


def _find_finish(centre: Centre, bend: Reals, crossing: Crossing | None) -> int:
    """The first straight place clear of the crossing, or else the straightest."""
    count = len(bend)
    score = np.maximum(bends_near(bend), 1 / START_RADIUS)  # Straight places all tie.
    if crossing:
        score[crossing.points_away(count) <= START_POINTS] = np.inf
        if np.isinf(score).all():
            raise centre.refusal(
                crossing.bridge,
                f"The crossing near the point {centre.name(crossing.bridge)} leaves no room for "
                "the starting grid. Make one of the two loops longer.",
            )
    return int(np.argmin(score))


def _place_gates(count: int, crossing: Crossing | None) -> list[int]:
    """Points that divide the road evenly, not counting the bridge and the tunnel."""
    free = np.flatnonzero(crossing.points_away(count) > 0) if crossing else np.arange(count)
    return [int(free[gate * len(free) // GATES]) for gate in range(GATES)]
