"""The geometry that the minimap and the picture both draw, in dirt units."""

from trackgen.track import FORWARD_LENGTH, UNITS_PER_CIRCUIT_UNIT, CircuitTrack, Pose

Place = tuple[float, float]

DIRT_HALF_WIDTH = 112


def beside(pose: Pose, ahead: float, right: float) -> Place:
    dx, dy = pose.dx / FORWARD_LENGTH, pose.dy / FORWARD_LENGTH
    return pose.x + ahead * dx - right * dy, pose.y + ahead * dy + right * dx


def across(pose: Pose, reach: float, ahead: float = 0) -> list[Place]:
    """The two ends of a line across the road."""
    return [beside(pose, ahead, -reach), beside(pose, ahead, reach)]


def rail(track: CircuitTrack, right: float = 0) -> list[Place]:
    """A place for each point, `right` units to the right of the centre line."""
    return [
        (x * UNITS_PER_CIRCUIT_UNIT - right * dz, z * UNITS_PER_CIRCUIT_UNIT + right * dx)
        for (x, _, z), (dx, dz) in zip(track.points, track.tangents, strict=True)
    ]


def road_colour(track: CircuitTrack, point: int) -> str:
    """Tarmac that is lighter the higher it lies."""
    level = 62 + round(2.2 * min(max(track.points[point][1], 0), 40))
    return f"#{level:02x}{level + 3:02x}{level + 10:02x}"
