"""Makes a ring cross itself once, on a bridge over a tunnel."""

from typing import NamedTuple

import numpy as np

from trackgen.circuit.curve import (
    HEIGHT,
    Reals,
    X,
    Z,
    apart,
    cosine,
    ground_length,
    length,
    shifted,
)

BRIDGE_HEIGHT = 12


class Crossing(NamedTuple):
    bridge: int  # the middle point of each arm
    tunnel: int
    reach: int  # the arms overlap no further than this many points from their middles


def crossed(ring: Reals) -> Reals:
    """Pull the ring's waist to one spot, which becomes point 0, and join the arms crosswise."""
    count, half = len(ring), len(ring) // 2
    ring = shifted(ring, int(np.argmin(ground_length(shifted(ring, half) - ring)[:half])))
    pull = (ring[half] - ring[0]) * 0.5
    window = count // 8
    for middle, sign in ((0, 1), (half, -1)):
        nearness = np.maximum(window - apart(np.arange(count), middle, count), 0) / window
        ring = ring + (1 - cosine(nearness * 0.25))[:, None] * (sign * pull)
    # Each arm now has a cusp at the spot. Driving one lobe backwards turns the two cusps into
    # two roads that run straight across each other.
    return np.concatenate((ring[: half + 1], ring[:half:-1]))


def find_crossing(curve: Reals, clearance: float) -> Crossing | None:
    """The crossing at point 0, or None if the road comes within `clearance` of itself elsewhere."""
    count = len(curve)
    dx, dz = (curve[:, None, axis] - curve[:, axis] for axis in (X, Z))
    squares = dx * dx + dz * dz
    first, second = np.nonzero(squares < clearance * clearance)
    overlapping = first[apart(first, second, count) * (length(curve) / count) > 2 * clearance]
    quarter = count // 4
    tunnel = quarter + int(np.argmin(squares[0, quarter:-quarter]))
    from_middle = np.minimum(apart(overlapping, 0, count), apart(overlapping, tunnel, count))
    reach = int(from_middle.max()) + 1
    return Crossing(0, tunnel, reach) if reach <= count // 32 else None


def ramp_points(count: int) -> int:
    return count // 10


def bridged(curve: Reals, crossing: Crossing) -> Reals:
    """Level both arms at one ground height, and raise the bridge above it."""
    count, ramp = len(curve), ramp_points(len(curve))
    curve = curve.copy()
    ground = curve[crossing.bridge, HEIGHT]
    for middle, level in ((crossing.bridge, ground + BRIDGE_HEIGHT), (crossing.tunnel, ground)):
        down = np.clip(apart(np.arange(count), middle, count) - crossing.reach, 0, ramp) / ramp
        weight = 0.5 + 0.5 * cosine(down * 0.5)
        curve[:, HEIGHT] += (level - curve[:, HEIGHT]) * weight
    return curve
