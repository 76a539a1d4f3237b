"""Grows a closed loop of cells, and finds where its lap starts."""

from collections.abc import Sequence
from typing import NamedTuple

from trackgen.stream import Stream
from trackgen.track import EAST, LINKS, NORTH, SOUTH, WEST, Surface

Cell = tuple[int, int]

STRAIGHTS = (NORTH + SOUTH, EAST + WEST)


class Loop(NamedTuple):
    """Cells in driving order. The line is where the first begins, and the grid is on the last."""

    cells: list[Cell]
    surfaces: list[Surface]
    extra_checkpoints: Sequence[int] = ()  # indexes of the cells that begin with one


def draw_loop(stream: Stream) -> list[Cell]:
    """Cells in driving order, from (0, 0) at the north-west. The last ends the longest straight."""
    while True:
        cells = _grow(stream)
        first = _past_longest_straight(codes(cells))
        if first is not None:
            return at_origin(cells[first:] + cells[:first])


def at_origin(cells: list[Cell]) -> list[Cell]:
    """The cells, moved so that the least x and the least y are 0."""
    west, north = min(x for x, _ in cells), min(y for _, y in cells)
    return [(x - west, y - north) for x, y in cells]


def codes(cells: list[Cell]) -> list[int]:
    """For each cell, the sum of its links to the previous and the next."""
    return [
        sum(LINKS[to_x - x, to_y - y] for to_x, to_y in (cells[i - 1], cells[(i + 1) % len(cells)]))
        for i, (x, y) in enumerate(cells)
    ]


def _grow(stream: Stream) -> list[Cell]:
    target = stream.integer(32, 44)
    cells = [(0, 0), (1, 0), (1, 1), (0, 1)]
    while len(cells) < target:  # An outermost edge can always move outward, so this ends.
        edge = stream.integer(0, len(cells) - 1)
        (ax, ay), (bx, by) = cells[edge], cells[(edge + 1) % len(cells)]
        dx, dy = (ay - by, bx - ax) if stream.integer(0, 1) else (by - ay, ax - bx)
        pair = [(ax + dx, ay + dy), (bx + dx, by + dy)]
        if pair[0] not in cells and pair[1] not in cells:
            cells[edge + 1 : edge + 1] = pair
    return cells


def _past_longest_straight(loop_codes: list[int]) -> int | None:
    """The index of the corner that follows the first longest straight, if there is a straight."""
    count = len(loop_codes)
    longest, corner = 0, None
    for first in range(count):
        length = 0
        while loop_codes[(first + length) % count] in STRAIGHTS:
            length += 1
        if length > longest:
            longest, corner = length, (first + length) % count
    return corner
