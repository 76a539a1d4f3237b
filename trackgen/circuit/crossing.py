"""Makes a ring cross itself once, on a bridge over a tunnel."""

from typing import NamedTuple

import numpy as np

from trackgen.circuit.curve import (
    HEIGHT,
    Indices,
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
_ROWS_AT_ONCE = 256  # of the table of distances, to bound its memory


class Crossing(NamedTuple):
    bridge: int  # the middle point of each arm
    tunnel: int
    reach: int  # the arms overlap no further than this many points from their middles

    def arms(self) -> list[tuple[int, int]]:
        """The first and last point of the bridge, and of the tunnel."""
        return [(middle - self.reach, middle + self.reach) for middle in (self.bridge, self.tunnel)]

    def counted_from(self, first: int, count: int) -> "Crossing":
        """The same crossing, once point `first` has become point 0."""
        return Crossing((self.bridge - first) % count, (self.tunnel - first) % count, self.reach)

    def points_away(self, count: int) -> Indices:
        """How far each point is beyond the nearer arm: 0 or less on the bridge or in the tunnel."""
        index = np.arange(count)
        nearer = np.minimum(apart(index, self.bridge, count), apart(index, self.tunnel, count))
        return nearer - self.reach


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


def overlapping_pairs(curve: Reals, clearance: float) -> tuple[Indices, Indices]:
    """Each two points that are within `clearance` over the ground, but far apart by road."""
    count = len(curve)
    near = [
        _squared_gaps(curve[row : row + _ROWS_AT_ONCE], curve) < clearance * clearance
        for row in range(0, count, _ROWS_AT_ONCE)
    ]
    first, second = np.nonzero(np.concatenate(near))
    far_by_road = apart(first, second, count) * (length(curve) / count) > 2 * clearance
    return first[far_by_road], second[far_by_road]


def _squared_gaps(points: Reals, curve: Reals) -> Reals:
    dx, dz = (points[:, None, axis] - curve[:, axis] for axis in (X, Z))
    return dx * dx + dz * dz


def find_crossing(curve: Reals, clearance: float) -> Crossing | None:
    """The crossing at point 0, or None if the road comes within `clearance` of itself elsewhere."""
    count = len(curve)
    overlapping, _ = overlapping_pairs(curve, clearance)
    quarter = count // 4
    tunnel = quarter + int(np.argmin(_squared_gaps(curve[:1], curve[quarter:-quarter])))
    reach = int(Crossing(0, tunnel, 0).points_away(count)[overlapping].max()) + 1
    return Crossing(0, tunnel, reach) if reach <= count // 32 else None


def ramp_points(count: int) -> int:
    return count // 10


def ramp_weights(count: int, middle: int, reach: int, ramp: int) -> Reals:
    """1 within `reach` points of `middle`, easing down to 0 over `ramp` more."""
    down = np.clip(apart(np.arange(count), middle, count) - reach, 0, ramp) / ramp
    return 0.5 + 0.5 * cosine(down * 0.5)


def bridged(curve: Reals, crossing: Crossing) -> Reals:
    """Level both arms at one ground height, and raise the bridge above it."""
    count, ramp = len(curve), ramp_points(len(curve))
    curve = curve.copy()
    ground = curve[crossing.bridge, HEIGHT]
    for middle, level in ((crossing.bridge, ground + BRIDGE_HEIGHT), (crossing.tunnel, ground)):
        weight = ramp_weights(count, middle, crossing.reach, ramp)
        curve[:, HEIGHT] += (level - curve[:, HEIGHT]) * weight
    return curve
