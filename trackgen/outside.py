"""Checks a track that came from outside the generators, before it is driven or drawn."""

from collections.abc import Sequence

from trackgen import course
from trackgen.course_checking import check_course, check_rules
from trackgen.dirt.masks import mask_file
from trackgen.marks import Place, rail
from trackgen.spec import MAX_LAPS, STUDIO_SEEDS, version_of
from trackgen.track import (
    FORWARD_LENGTH,
    TILE_UNITS,
    AnyTrack,
    CircuitTrack,
    DirtTrack,
    Pose,
    StudioTrack,
)

MAX_PIECES = 2000  # tiles, points, gates or grid slots


def check(track: AnyTrack) -> None:
    """Raise ValueError, naming the fault, unless the track is safe to use."""
    if track.ruleset:
        if track.rules_version != version_of(track.ruleset):
            raise ValueError("Its `rules_version` must be that of its `ruleset`.")
        if not (isinstance(track.seed, int) and 0 <= track.seed < STUDIO_SEEDS):
            raise ValueError(f"Its seed must be a number from 0 to {STUDIO_SEEDS - 1}.")
        if not 1 <= track.laps <= MAX_LAPS:
            raise ValueError(f"It must have 1 to {MAX_LAPS} laps.")
    if isinstance(track, StudioTrack):
        return
    check_course(track.course)
    if not track.ruleset:
        check_rules(track)
    west, north, east, south = track.bounds
    if (
        min(east - west, south - north) < TILE_UNITS
        or max(map(abs, track.bounds)) > course.MAX_UNITS
    ):
        raise ValueError(f"Its bounds must hold a tile, within {course.MAX_UNITS} units of 0.")
    poses, places = _dirt_parts(track) if isinstance(track, DirtTrack) else _circuit_parts(track)
    poses = [*poses, *track.grid]
    if not track.grid or not 4 <= len(places) <= MAX_PIECES or len(poses) > MAX_PIECES:
        raise ValueError(f"It must have a grid, and 4 to {MAX_PIECES} tiles or points.")
    if any(max(abs(pose.dx), abs(pose.dy)) > FORWARD_LENGTH for pose in poses):
        raise ValueError(f"Its directions must have length {FORWARD_LENGTH}.")
    places += [(pose.x, pose.y) for pose in poses]
    if not all(west <= x <= east and north <= y <= south for x, y in places):
        raise ValueError("All of it must lie within its bounds.")


def _dirt_parts(track: DirtTrack) -> tuple[Sequence[Pose], list[Place]]:
    if not all(0 < tile.code < 16 and tile.code.bit_count() == 2 for tile in track.tiles):
        raise ValueError("Each tile's code must be the sum of two links.")
    if not 0 < track.mask_set < 2**31 or not mask_file(track.mask_set).exists():
        raise ValueError("Its mask set is not one that this Rally has.")
    corners: list[Place] = [(tile.x * TILE_UNITS, tile.y * TILE_UNITS) for tile in track.tiles]
    return track.gates, corners


def _circuit_parts(track: CircuitTrack) -> tuple[Sequence[Pose], list[Place]]:
    count = len(track.points)
    units = all(abs(dx) <= 1 and abs(dz) <= 1 for dx, dz in track.tangents)
    if len(track.tangents) != count or not units:
        raise ValueError("It must have a tangent of length 1 for each point.")
    if not 0 < track.half_width <= 100 or not all(abs(y) <= 1000 for _, y, _ in track.points):
        raise ValueError("Its half-width must be over 0, up to 100, and heights within 1000 of 0.")
    arms = [arm for arm in (track.bridge, track.tunnel) if arm]
    if len(arms) == 1 or not all(0 <= first < last < count for first, last in arms):
        raise ValueError("Its bridge and tunnel must be ranges of its points, or both be null.")
    if not track.gates or not all(0 <= gate.point < count for gate in track.gates):
        raise ValueError("It must have gates, each on one of its points.")
    return track.gates, rail(track)
