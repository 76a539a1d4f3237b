"""Paints the grass, with its tufts, flowers and bushes."""

from functools import lru_cache

import numpy as np

from trackgen.art.canvas import (
    FROM_SIDE,
    SIZE,
    Canvas,
    Field,
    dab,
    ease,
    noise,
    scatter,
    shadow,
    varied,
)
from trackgen.art.outline import Outline

_GRASS = "2f5c26 3a6c2b 467b30 4f8634 578f38 60983c 6ca343 7fb24c 99c25c"
_LEAVES = "173c22 1f4d28 2a602e 377435 488a3d 62a349"
_PETALS = "e8a7c3 f6d34f fbf7ea"


def paint_grass(canvas: Canvas, shape: Outline) -> None:
    grass = ~shape.road
    bushes = _bushes(shape)
    tone = 0.3 * varied("meadow", 15, shape.code) + 0.3 * noise("blades", 0.9, 2.4) + _tufts()
    tone += 1.6 * ease(shape.depth, -14, -2)  # It dries out beside the road.
    tone += 1.5 * shadow(shape.road, 2) - 3.5 * shadow(shape.road[::-1, ::-1], 2)[::-1, ::-1]
    tone -= 3 * shadow(bushes > 0, 5)
    canvas.fill(grass, _GRASS, tone)
    flowers = _flowers(shape)
    canvas.fill(flowers > 0, _PETALS, flowers - 2)
    canvas.fill(bushes > 0, _LEAVES, bushes - 3.5 + 0.55 * noise("leaves", 1.1))


@lru_cache(maxsize=1)
def _tufts() -> Field:
    tone = np.zeros((SIZE, SIZE))
    for x, y, size in scatter("tufts", 230):
        dab(tone, x + 1, y + 1, 1.6, -1.6)
        for lean in (-0.7, 0, 0.6):
            for up in range(3 + int(size * 4) + (lean == 0)):
                dab(tone, x + round(lean * (up + 1)), y - up, 0.5, up * 0.7 - 1.4)
    return tone


def _flowers(shape: Outline) -> Field:
    petals = np.zeros((SIZE, SIZE))
    for x, y, kind in scatter(f"flowers{shape.code}", 16 if shape.code else 0):
        if shape.depth[y, x] < -42 and FROM_SIDE[y, x] > 16:
            for dx, dy, _ in scatter(f"bed{x},{y}", 5):
                dab(petals, x + dx % 25 - 12, y + dy % 25 - 12, 1.2, 1 + int(kind * 3))
    return petals


def _bushes(shape: Outline) -> Field:
    """Clumps of lit leaves, clear of road and seams. On the plain tile they would form a grid."""
    leaves = np.zeros((SIZE, SIZE))
    for x, y, size in scatter(f"bushes{shape.code}", 36 if shape.code else 0):
        radius = 7 + 9 * size
        if min(-shape.depth[y, x] - 22, FROM_SIDE[y, x] - 7) < 1.8 * radius:
            continue
        for angle in (*(np.arange(6) * 1.05 + size * 9), None):
            dx, dy = (0, 0) if angle is None else (np.cos(angle), np.sin(angle))
            for ring, share in enumerate((0.8, 0.62, 0.36)):
                light = ring * radius * 0.11
                tone = 1.6 + ring * 1.3 - 0.5 * (dx + dy) + 0.7 * (angle is None)
                dab(leaves, x + dx * radius - light, y + dy * radius - light, radius * share, tone)
    return leaves
