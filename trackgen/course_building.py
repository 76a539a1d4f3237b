"""Lays a track's geometry out as a course."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt

from trackgen.course import (
    BLOCK_SIZE,
    CIRCUIT,
    DIRT,
    HEADER_SIZE,
    MAX_SLOPE,
    POSTS,
    RECORD_SIZE,
    SURFACES,
)
from trackgen.track import (
    FORWARD_LENGTH,
    MASK_CELLS,
    TILE_UNITS,
    UNITS_PER_CIRCUIT_UNIT,
    VERGE,
    Gate,
    Pose,
    Tile,
)


def dirt_course(
    tiles: Sequence[Tile],
    masks: Sequence[Sequence[int]] | Mapping[int, Sequence[int]],
    grid: Sequence[Pose],
    *gates: Pose,
) -> list[int]:
    """`masks[code]` is 16 rows from the north, with bit i set where column i is solid grass."""
    west, north = min(tile.x for tile in tiles), min(tile.y for tile in tiles)
    columns = max(tile.x for tile in tiles) - west + 1
    rows = max(tile.y for tile in tiles) - north + 1
    records = [entry for gate in gates for entry in (*_pose(gate), 0)]
    head = _head(DIRT, grid[0], records, TILE_UNITS // 2, [west, north, columns, rows])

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


def _pose(pose: Pose) -> tuple[int, int, int, int]:
    return pose.x, pose.y, pose.dx, pose.dy


def _head(ground: int, start: Pose, gates: list[int], reach: int, shape: list[int]) -> list[int]:
    body = HEADER_SIZE + len(gates)
    return [ground, *_pose(start), len(gates) // RECORD_SIZE, reach, body, *shape, *gates]
