"""Puts a dirt track together: tiles, start line, grid and checkpoint."""

from trackgen.course_building import dirt_course
from trackgen.dirt.loop import Cell, codes, draw_loop
from trackgen.dirt.masks import stored_masks
from trackgen.dirt.surfaces import difficulty, draw_surfaces
from trackgen.grid import SLOTS
from trackgen.spec import Spec
from trackgen.stream import Stream
from trackgen.track import FORWARD_LENGTH, TILE_UNITS, DirtTrack, Pose, Surface, Tile

_PADDING = TILE_UNITS // 2


def dirt_track(spec: Spec) -> DirtTrack:
    stream = Stream(spec.seed)
    cells = draw_loop(stream)
    count = len(cells)
    surfaces: list[Surface] = draw_surfaces(stream, count) if spec.surfaces else ["dirt"] * count
    tiles = [
        Tile(x, y, code, surface)
        for (x, y), code, surface in zip(cells, codes(cells), surfaces, strict=True)
    ]
    start_line = _at_seam(cells[-1], cells[0])
    checkpoint = _at_seam(cells[count // 2 - 1], cells[count // 2])
    grid = [_at_seam(cells[-1], cells[0], behind, right) for behind, right in SLOTS]
    east, south = ((max(axis) + 1) * TILE_UNITS for axis in zip(*cells, strict=True))
    return DirtTrack(
        id=spec.id,
        seed=spec.seed,
        rules_version=spec.rules_version,
        distance=count * TILE_UNITS,
        checkpoint_count=1,
        difficulty=difficulty(surfaces),
        bounds=(-_PADDING, -_PADDING, east + _PADDING, south + _PADDING),
        grid=grid,
        course=dirt_course(tiles, stored_masks(spec.mask_set), grid, start_line, checkpoint),
        tiles=tiles,
        mask_set=spec.mask_set,
        start_line=start_line,
        checkpoint=checkpoint,
    )


def _at_seam(before: Cell, after: Cell, behind: int = 0, right: int = 0) -> Pose:
    """The pose at, or offset from, the middle of the seam between two cells."""
    dx, dy = after[0] - before[0], after[1] - before[1]
    x, y = ((a + b + 1) * TILE_UNITS // 2 for a, b in zip(before, after, strict=True))
    return Pose(
        x - behind * dx - right * dy,
        y - behind * dy + right * dx,
        dx * FORWARD_LENGTH,
        dy * FORWARD_LENGTH,
    )
