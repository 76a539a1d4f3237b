"""The shape of the road on each tile. Every surface shares it, and the masks follow from it."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from trackgen.art.canvas import SIZE, Area, Field, X, Y, noise, varied
from trackgen.track import LINKS

HALF_WIDTH = SIZE * 5 / 16
_MIDDLE = SIZE / 2


class Outline(NamedTuple):
    code: int
    offset: Field  # pixels from the nearest centre line
    along: Field  # the way along that line, from 0 at one seam to 1 at the other
    depth: Field  # pixels inside the ragged edge; negative on grass

    @property
    def road(self) -> Area:
        return self.depth > 0


def outline(code: int) -> Outline:
    links = [step for step, link in LINKS.items() if code & link]
    lines = [_line(a, b) for a, b in combinations(links, 2)] or [_dead_end(a) for a in links]
    offset, along = np.full((SIZE, SIZE), float(SIZE)), np.zeros((SIZE, SIZE))
    for line_offset, line_along in lines:
        along = np.where(line_offset < offset, line_along, along)
        offset = np.minimum(line_offset, offset)
    # The edge wanders by less than half a mask cell, so a straight has no snags to hit.
    wander = 11 * np.tanh(0.6 * varied("coves", 13, code) + 0.35 * varied("bites", 4, code))
    return Outline(code, offset, along, HALF_WIDTH - offset + wander + 1.7 * noise("fringe", 1.1))


def _line(a: tuple[int, int], b: tuple[int, int]) -> tuple[Field, Field]:
    """A straight between opposite sides, or a quarter circle about the corner between two."""
    east, south = a[0] + b[0], a[1] + b[1]
    if not east:
        return (np.abs(Y - _MIDDLE), X / SIZE) if a[0] else (np.abs(X - _MIDDLE), Y / SIZE)
    dx, dy = np.abs(X - _MIDDLE * (1 + east)), np.abs(Y - _MIDDLE * (1 + south))
    return np.abs(np.hypot(dx, dy) - _MIDDLE), np.arctan2(dy, dx) / (np.pi / 2)


def _dead_end(link: tuple[int, int]) -> tuple[Field, Field]:
    outward = np.maximum((X - _MIDDLE) * link[0] + (Y - _MIDDLE) * link[1], 0)
    offset = np.hypot(X - _MIDDLE - outward * link[0], Y - _MIDDLE - outward * link[1])
    return offset, 0.5 + outward / SIZE
