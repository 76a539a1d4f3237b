"""Lays surfaces round a loop in stretches, and rates the mix."""

from trackgen.stream import Stream
from trackgen.track import Difficulty, Surface

_CHOICES: tuple[Surface, ...] = ("dirt", "dirt", "tarmac", "tarmac", "gravel", "mud", "ice")
_HARDNESS: dict[Surface, int] = {"tarmac": 0, "dirt": 1, "gravel": 2, "mud": 3, "ice": 4}
_SHORTEST, _LONGEST = 3, 6
_DIRT_AT_THE_LINE = 2  # tiles on each side, so that every start is alike


def draw_surfaces(stream: Stream, count: int) -> list[Surface]:
    """A surface for each of `count` tiles in driving order."""
    start: list[Surface] = ["dirt"] * _DIRT_AT_THE_LINE
    surfaces = start.copy()
    while (left := count - _DIRT_AT_THE_LINE - len(surfaces)) >= _SHORTEST:
        others = [surface for surface in _CHOICES if surface != surfaces[-1]]
        surface = others[stream.integer(0, len(others) - 1)]
        surfaces += [surface] * stream.integer(_SHORTEST, min(_LONGEST, left))
    return surfaces + ["dirt"] * (count - len(surfaces))


def difficulty(surfaces: list[Surface]) -> Difficulty:
    hardness = 10 * sum(_HARDNESS[surface] for surface in surfaces)
    if hardness < 14 * len(surfaces):
        return "easy"
    return "medium" if hardness < 18 * len(surfaces) else "hard"
