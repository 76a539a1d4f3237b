"""Puts a dirt track together: tiles, start line, grid and checkpoints."""

from msgspec import UNSET

from trackgen.course_building import dirt_course
from trackgen.dirt.hand_made import checked_loop
from trackgen.dirt.loop import Cell, Loop, codes, draw_loop
from trackgen.dirt.masks import stored_masks
from trackgen.dirt.surfaces import difficulty, draw_surfaces
from trackgen.grid import SLOTS
from trackgen.spec import Spec, TileLoop
from trackgen.stream import Stream
from trackgen.track import FORWARD_LENGTH, TILE_UNITS, DirtTrack, Pose, Tile

_PADDING = TILE_UNITS // 2


def dirt_track(spec: Spec) -> DirtTrack:
    loop = checked_loop(spec.layout) if isinstance(spec.layout, TileLoop) else _seeded_loop(spec)
    cells, surfaces, extra_checkpoints = loop
    count = len(cells)
    tiles = [
        Tile(x, y, code, surface)
        for (x, y), code, surface in zip(cells, codes(cells), surfaces, strict=True)
    ]
    gated = sorted({0, count // 2, *extra_checkpoints})
    gates = {index: _at_seam(cells[index - 1], cells[index]) for index in gated}
    start_line, *checkpoints = gates.values()
    grid = [_at_seam(cells[-1], cells[0], behind, right) for behind, right in SLOTS]
    west, north = (min(axis) * TILE_UNITS for axis in zip(*cells, strict=True))
    east, south = ((max(axis) + 1) * TILE_UNITS for axis in zip(*cells, strict=True))
    return DirtTrack(
        id=spec.id,
        seed=spec.seed,
        rules_version=spec.rules_version,
        distance=count * TILE_UNITS,
        checkpoint_count=len(checkpoints),
        difficulty=difficulty(surfaces),
        bounds=(west - _PADDING, north - _PADDING, east + _PADDING, south + _PADDING),
        grid=grid,
        course=dirt_course(tiles, stored_masks(spec.mask_set), grid, start_line, *checkpoints),
        tiles=tiles,
        mask_set=spec.mask_set,
        start_line=start_line,
        checkpoint=gates[count // 2],
        checkpoints=checkpoints if len(checkpoints) > 1 else UNSET,
    )


def _seeded_loop(spec: Spec) -> Loop:
    stream = Stream(spec.seed)
    cells = draw_loop(stream)
    count = len(cells)
    return Loop(cells, draw_surfaces(stream, count) if spec.surfaces else ["dirt"] * count)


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
