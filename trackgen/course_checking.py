"""Whether a course is safe to run."""

from collections.abc import Sequence
from math import sqrt

from trackgen.course import (
    BARRIER_REACH,
    BLOCK_SIZE,
    BODY,
    CIRCUIT,
    COLUMNS,
    DIRT,
    GATE_COUNT,
    GROUND,
    HEADER_SIZE,
    MAX_GATES,
    MAX_SIZE,
    MAX_SLOPE,
    MAX_UNITS,
    NORTH,
    POINT_COUNT,
    POINT_SLOPE,
    POSTS,
    RECORD_SIZE,
    ROAD_REACH,
    ROWS,
    START_X,
    SURFACES,
    TUNING_SIZE,
    WEST,
    layout_size,
)
from trackgen.spec import STOCK_RULES, TUNED_RULES
from trackgen.track import FORWARD_LENGTH, TILE_UNITS, Track, Vehicle
from trackgen.vehicles import check_tuning


def check_course(course: Sequence[int]) -> None:
    """Raise ValueError unless the compiled physics, which checks no index, can run `course`."""
    _need(HEADER_SIZE <= len(course) <= MAX_SIZE, f"have {HEADER_SIZE} to {MAX_SIZE} entries")
    if course[GROUND] not in (DIRT, CIRCUIT):
        _need(
            course[GROUND] >> 1 == len(course) - TUNING_SIZE >= HEADER_SIZE,
            "begin with 0 (dirt) or 1 (circuit), plus twice the index of any tuning",
        )
        laps, *scales = course[-TUNING_SIZE:]
        check_tuning(Vehicle(*scales), laps)
        course = [course[GROUND] & 1, *course[1:-TUNING_SIZE]]
    _need(all(abs(entry) < 2**POSTS for entry in course), f"have no entry as large as {2**POSTS}")
    _need(2 <= course[GATE_COUNT] <= MAX_GATES, f"have 2 to {MAX_GATES} gates")
    body = HEADER_SIZE + course[GATE_COUNT] * RECORD_SIZE
    _need(course[BODY] == body < len(course), "have its body straight after its gates")
    for pose in (START_X, *range(HEADER_SIZE, body, RECORD_SIZE)):
        _check_pose(course, pose)
    if course[GROUND] == DIRT:
        _check_tiles(course, body)
    else:
        _check_points(course, body)


def check_rules(track: Track) -> None:
    """Raise ValueError unless a track repeats what its checked course says about its rules."""
    tuning = track.course[layout_size(track.course) :]
    said = track.rules_version, track.laps, track.vehicle
    rules = (TUNED_RULES, tuning[0], Vehicle(*tuning[1:])) if tuning else (STOCK_RULES, 1, None)
    _need(said == rules, "agree with its `rules_version`, `laps` and `vehicle`")


def _check_tiles(course: Sequence[int], body: int) -> None:
    blocks = body + course[COLUMNS] * course[ROWS]
    _need(min(course[COLUMNS], course[ROWS]) > 0 and blocks < len(course), "hold its whole map")
    west, north = course[WEST], course[NORTH]
    edges = west, north, west + course[COLUMNS], north + course[ROWS]
    _need(max(map(abs, edges)) * TILE_UNITS <= MAX_UNITS, f"lie within {MAX_UNITS} units of 0")
    for block in filter(None, course[body:blocks]):
        _need(blocks <= block <= len(course) - BLOCK_SIZE, "hold a block for each tile")
        _need(0 <= course[block] < len(SURFACES), "use only known surfaces")


def _check_points(course: Sequence[int], body: int) -> None:
    _need(len(course) == body + course[POINT_COUNT] * RECORD_SIZE, "hold all of its points")
    _need(0 < course[ROAD_REACH] <= course[BARRIER_REACH] <= 1000, "have a road within barriers")
    for point in range(body, len(course), RECORD_SIZE):
        _check_pose(course, point)
        _need(abs(course[point + POINT_SLOPE]) <= MAX_SLOPE, "have no slope over 1 in 2")


def _check_pose(course: Sequence[int], start: int) -> None:
    x, y, dx, dy = course[start : start + 4]
    _need(max(abs(x), abs(y)) <= MAX_UNITS, f"lie within {MAX_UNITS} units of 0")
    _need(
        abs(sqrt(dx * dx + dy * dy) - FORWARD_LENGTH) <= 4,
        f"have directions of length {FORWARD_LENGTH}",
    )


def _need(holds: bool, duty: str) -> None:
    if not holds:
        raise ValueError(f"The track's course must {duty}.")
