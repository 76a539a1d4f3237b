"""Checks a hand-made loop of tiles, and finds where its lap starts.

Tiles that lie side by side without a link have a wall of grass between them, and a gate reaches no
further than its own seam. So a closed loop that uses no cell twice has no shortcut.
"""

from collections.abc import Sequence

from trackgen import layouts
from trackgen.course import SURFACES
from trackgen.dirt.loop import STRAIGHTS, Cell, Loop, at_origin, codes
from trackgen.layouts import BadLayout, entry_name, without_closing_repeat
from trackgen.spec import TileLoop
from trackgen.track import LINKS, Surface


def checked_loop(layout: TileLoop) -> Loop:
    """The layout, from the first cell that follows a straight. Raises BadLayout."""
    cells = list(without_closing_repeat(layout.cells))
    _check_count(len(cells))
    _check_links(cells)
    _check_extent(cells)
    first = _first_after_straight(cells)
    surfaces = _surfaces(layout, len(cells))
    _check_checkpoints(layout)
    if max(abs(number) for cell in cells for number in cell) > layouts.MAX_CELLS_ACROSS:
        cells = at_origin(cells)  # A course cannot reach so far from 0.
    return Loop(
        cells[first:] + cells[:first],
        surfaces[first:] + surfaces[:first],
        [(index - first) % len(cells) for index in layout.checkpoints],
    )


def _check_count(count: int) -> None:
    if not layouts.MIN_CELLS <= count <= layouts.MAX_CELLS:
        raise BadLayout(
            f"A loop needs {layouts.MIN_CELLS} to {layouts.MAX_CELLS} cells, "
            f"and this one has {count}.",
            "cells",
        )


def _check_links(cells: Sequence[Cell]) -> None:
    for index, cell in enumerate(cells):
        if (earlier := cells.index(cell)) < index:
            raise BadLayout(
                f"The cell {entry_name(cells, index)} is also at index {earlier}, so the loop "
                "touches itself. Use each cell once: a road of tiles cannot cross or branch.",
                "cells",
                index,
            )
        if index and not _share_a_side(cells[index - 1], cell):
            raise BadLayout(
                f"The cell {entry_name(cells, index)} does not share a side with the one before "
                f"it, {entry_name(cells, index - 1)}. List every cell on the way, in driving "
                "order, with no diagonal steps.",
                "cells",
                index,
            )
    if not _share_a_side(cells[-1], cells[0]):
        last = len(cells) - 1
        raise BadLayout(
            f"The loop is open: its last cell, {entry_name(cells, last)}, does not share a side "
            f"with its first, {entry_name(cells, 0)}. Add the cells that lead back.",
            "cells",
            last,
        )


def _share_a_side(before: Cell, after: Cell) -> bool:
    return (after[0] - before[0], after[1] - before[1]) in LINKS


def _check_extent(cells: list[Cell]) -> None:
    for index, cell in enumerate(at_origin(cells)):
        if max(cell) >= layouts.MAX_CELLS_ACROSS:
            raise BadLayout(
                f"The cell {entry_name(cells, index)} is too far from the others. A loop must "
                f"fit in a square of {layouts.MAX_CELLS_ACROSS} cells a side.",
                "cells",
                index,
            )


def _first_after_straight(cells: list[Cell]) -> int:
    loop_codes = codes(cells)
    for index in range(len(cells)):
        if loop_codes[index - 1] in STRAIGHTS:
            return index
    raise BadLayout(
        f"Every cell from {entry_name(cells, 0)} on is a corner, and the starting grid needs a "
        "straight. Put three cells in a row somewhere.",
        "cells",
        0,
    )


def _surfaces(layout: TileLoop, count: int) -> list[Surface]:
    surfaces: list[Surface] = list(layout.surfaces) or ["dirt"] * count
    if len(surfaces) not in (count, len(layout.cells)):
        raise BadLayout(
            f"There are {count} cells and {len(surfaces)} surfaces. Give one surface for each "
            "cell, or none for all dirt.",
            "surfaces",
        )
    for index, surface in enumerate(surfaces):
        if surface not in SURFACES:
            raise BadLayout(
                f"The cell {entry_name(layout.cells, index)} has the unknown surface {surface!r}. "
                f"Use one of {', '.join(SURFACES)}.",
                "surfaces",
                index,
            )
    if surfaces[count:] not in ([], surfaces[:1]):
        raise BadLayout(
            f"The cell {entry_name(layout.cells, count)} is the first cell again, but has another "
            f"surface. Make it {surfaces[0]}, or leave it out.",
            "surfaces",
            count,
        )
    return surfaces[:count]


def _check_checkpoints(layout: TileLoop) -> None:
    if len(layout.checkpoints) > layouts.MAX_EXTRA_CHECKPOINTS:
        raise BadLayout(
            f"A loop may have {layouts.MAX_EXTRA_CHECKPOINTS} extra checkpoints at most, and this "
            f"one has {len(layout.checkpoints)}.",
            "checkpoints",
        )
    for index, cell_index in enumerate(layout.checkpoints):
        if not 0 <= cell_index < len(layout.cells):
            raise BadLayout(
                f"The checkpoint {cell_index} is not the index of a cell. Use 0 for the first "
                f"cell, up to {len(layout.cells) - 1} for the last.",
                "checkpoints",
                index,
            )
