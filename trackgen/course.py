"""A course: the flat list of integers that is all the physics knows of a track.

It is a header, the gates, and then a body that depends on the ground. docs/spec/physics.md
describes every entry. Lengths are whole dirt units, and directions have length `FORWARD_LENGTH`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import get_args

from trackgen.track import (
    FORWARD_LENGTH,
    MASK_CELLS,
    TILE_UNITS,
    UNITS_PER_CIRCUIT_UNIT,
    VERGE,
    Gate,
    Pose,
    Surface,
    Tile,
)

SURFACES: tuple[Surface, ...] = get_args(Surface)
DIRT, CIRCUIT = range(2)

GROUND, START_X, START_Y, START_DX, START_DY, GATE_COUNT, GATE_REACH, BODY = range(8)
WEST, NORTH, COLUMNS, ROWS = range(8, 12)  # dirt: the map of tiles
POINT_COUNT, ROAD_REACH, BARRIER_REACH = range(8, 11)  # circuits use the same entries
HEADER_SIZE = 12

# Gates and the points of a circuit are both records of a pose and one more number.
POSE_X, POSE_Y, POSE_DX, POSE_DY = range(4)
GATE_POINT = POINT_SLOPE = 4
RECORD_SIZE = 5

# A tile's block is its surface, then its rows of posts. A post is a corner of mask cells, and
# its bit is set when it touches grass.
POSTS = MASK_CELLS + 1
BLOCK_SIZE = 1 + POSTS

MAX_GATES = 16
MAX_SLOPE = FORWARD_LENGTH // 2
MAX_UNITS = 20_000
MAX_SIZE = 20_000


def dirt_course(
    tiles: Sequence[Tile],
    masks: Sequence[Sequence[int]] | Mapping[int, Sequence[int]],
    grid: Sequence[Pose],
    start_line: Pose,
    checkpoint: Pose,
) -> list[int]:
    """`masks[code]` is 16 rows from the north, with bit i set where column i is solid grass."""
    west, north = min(tile.x for tile in tiles), min(tile.y for tile in tiles)
    columns = max(tile.x for tile in tiles) - west + 1
    rows = max(tile.y for tile in tiles) - north + 1
    gates = [*_pose(start_line), 0, *_pose(checkpoint), 0]
    head = _head(DIRT, grid[0], gates, TILE_UNITS // 2, [west, north, columns, rows])

    road: defaultdict[int, int] = defaultdict(int)  # the open cells of each row of the whole map
    for tile in tiles:
        for row, grass in enumerate(masks[tile.code], tile.y * MASK_CELLS):
            road[row] |= (~grass & 2**MASK_CELLS - 1) << (tile.x - west) * MASK_CELLS
    both = {row: cells & road.get(row - 1, 0) for row, cells in road.items()}
    clear_posts = {row: cells & cells << 1 for row, cells in both.items()}

    tile_map = [0] * (columns * rows)
    blocks: dict[tuple[int, ...], int] = {}
    for tile in tiles:
        top, left = tile.y * MASK_CELLS, (tile.x - west) * MASK_CELLS
        posts = [~clear_posts.get(row, 0) >> left & 2**POSTS - 1 for row in range(top, top + POSTS)]
        end = len(head) + len(tile_map) + len(blocks) * BLOCK_SIZE
        block = blocks.setdefault((SURFACES.index(tile.surface), *posts), end)
        tile_map[(tile.y - north) * columns + tile.x - west] = block
    return head + tile_map + [entry for block in blocks for entry in block]


def circuit_course(
    points: Sequence[tuple[float, float, float]],
    half_width: float,
    gates: Sequence[Gate],
    grid: Sequence[Pose],
) -> list[int]:
    """`points` (x, height, z) and `half_width` are in circuit units."""
    scale = UNITS_PER_CIRCUIT_UNIT
    road = round(half_width * scale)
    barrier = road + VERGE * scale
    records = [entry for gate in gates for entry in (*_pose(gate), gate.point)]
    course = _head(CIRCUIT, grid[0], records, 2 * barrier, [len(points), road, barrier, 0])
    for index, (x, _, z) in enumerate(points):
        before, after = points[index - 1], points[(index + 1) % len(points)]
        dx, rise, dz = after[0] - before[0], after[1] - before[1], after[2] - before[2]
        unit = FORWARD_LENGTH / sqrt(dx * dx + dz * dz)
        slope = max(-MAX_SLOPE, min(MAX_SLOPE, round(rise * unit)))
        course += round(x * scale), round(z * scale), round(dx * unit), round(dz * unit), slope
    return course


def check(course: Sequence[int]) -> None:
    """Raise ValueError unless the compiled physics, which checks no index, can run `course`."""
    _need(HEADER_SIZE <= len(course) <= MAX_SIZE, f"have {HEADER_SIZE} to {MAX_SIZE} entries")
    _need(course[GROUND] in (DIRT, CIRCUIT), "begin with 0 (dirt) or 1 (circuit)")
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


def _pose(pose: Pose) -> tuple[int, int, int, int]:
    return pose.x, pose.y, pose.dx, pose.dy


def _head(ground: int, start: Pose, gates: list[int], reach: int, shape: list[int]) -> list[int]:
    body = HEADER_SIZE + len(gates)
    return [ground, *_pose(start), len(gates) // RECORD_SIZE, reach, body, *shape, *gates]
