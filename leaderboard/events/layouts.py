"""Reads a `[tracks.NAME]` table. Whether its layout can be raced shows only when it is built."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from leaderboard.events import values
from leaderboard.events.mistakes import BadValue
from trackgen.layouts import MAX_CELLS, MAX_POINTS
from trackgen.spec import STUDIO_SEEDS, Layout, Spline, StudioLayout, TileLoop
from trackgen.track import Surface

# Only so that nothing absurd is hashed or built. `trackgen` has the rules, which are stricter.
MOST_ITEMS = 1_000
FARTHEST = 100_000

_whole = partial(values.whole_number, least=-FARTHEST, most=FARTHEST)
_real = partial(values.number, least=-FARTHEST, most=FARTHEST)
_cell = partial(values.items, read=_whole, what="numbers (x and y)", least=2, most=2)
_point = partial(values.items, read=_real, what="numbers (x, height and z)", least=3, most=3)
_surface = partial(values.choice, choices=get_args(Surface))


def _list(value: object, read: Callable[[Any], Any], what: str) -> tuple[Any, ...]:
    if not isinstance(value, list):
        raise values.expected(f"a list of {what}", value)
    if len(value) > MOST_ITEMS:
        raise values.expected(f"at most {max(MAX_CELLS, MAX_POINTS)} {what}", value)
    return values.items(value, read, what, 0, MOST_ITEMS)


TRACK_KEYS: dict[str, Callable[[Any], Any]] = {
    "cells": partial(_list, read=_cell, what="cells"),
    "surfaces": partial(_list, read=_surface, what="surfaces (one for each cell)"),
    "checkpoints": partial(_list, read=_whole, what="indexes of cells"),
    "points": partial(_list, read=_point, what="points"),
    "half_width": _real,
    "seed": partial(values.whole_number, least=0, most=STUDIO_SEEDS - 1),
}
_KINDS: dict[str, type[Layout]] = {"cells": TileLoop, "points": Spline, "file": StudioLayout}


def layout_of(given: dict[str, Any]) -> Layout:
    kinds = [kind for key, kind in _KINDS.items() if key in given]
    if len(kinds) > 1 or not (kinds or "seed" in given):
        raise BadValue(
            "A track has either `cells`, for a loop of tiles, or `points`, for a circuit. For a "
            "ruleset of your own, it may have a `file` or only a `seed` instead."
        )
    kind = kinds[0] if kinds else StudioLayout
    for key in given:
        if key not in kind.__struct_fields__:
            other = next(mark for mark, each in _KINDS.items() if key in each.__struct_fields__)
            raise BadValue(f"This key is only for a track that has `{other}`.", key)
    return kind(**given)
