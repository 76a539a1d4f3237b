"""Draws a track as a small SVG. It has no style or script, so a strict CSP lets it through."""

from collections.abc import Iterable, Iterator
from html import escape

from trackgen.marks import DIRT_HALF_WIDTH, Place, across, beside, rail, road_colour
from trackgen.track import (
    LINKS,
    TILE_UNITS,
    UNITS_PER_CIRCUIT_UNIT,
    VERGE,
    CircuitTrack,
    DirtTrack,
    Pose,
    Surface,
    Tile,
    Track,
)

# They differ in lightness too, for people who cannot tell the hues apart.
SURFACE_COLOURS: dict[Surface, str] = {
    "tarmac": "#363b47",
    "mud": "#6b3d1a",
    "dirt": "#dba561",
    "gravel": "#c4c2bd",
    "ice": "#c9efff",
}
_GRASS, _INK, _PAPER, _CHECKPOINT, _BRIDGE = "#4f8a3a", "#14161a", "#fff", "#ffd21f", "#f2622e"
_TILE_GAP = 14
_LONGEST_SIDE_PX = 480


def svg(track: Track) -> str:
    west, north, east, south = track.bounds
    width, height = east - west, south - north
    scale = _LONGEST_SIDE_PX / max(width, height)
    shapes = _dirt(track) if isinstance(track, DirtTrack) else _circuit(track)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{west} {north} {width} {height}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" role="img" fill="none" '
        f'stroke-linejoin="round">\n<title>Map of {escape(track.id)}</title>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _dirt(track: DirtTrack) -> Iterator[str]:
    side = TILE_UNITS - 2 * _TILE_GAP
    for tile in track.tiles:
        x, y = (cell * TILE_UNITS + _TILE_GAP for cell in (tile.x, tile.y))
        yield (
            f'<rect class="tile" x="{x}" y="{y}" width="{side}" height="{side}" rx="36" '
            f'fill="{_GRASS}"/>'
        )
    yield from map(_tile_road, track.tiles)
    for gate in track.gates[1:]:
        yield _line("checkpoint", across(gate, DIRT_HALF_WIDTH + 8), _INK, 64)
        yield _line("checkpoint-paint", across(gate, DIRT_HALF_WIDTH), _CHECKPOINT, 46)
    yield from _start(track.start_line, DIRT_HALF_WIDTH)


def _tile_road(tile: Tile) -> str:
    half = TILE_UNITS // 2
    x, y = tile.x * TILE_UNITS + half, tile.y * TILE_UNITS + half
    # Each end runs a little past its seam, or a hairline would show there.
    start, end = (
        (f"{x + dx * (half + 3)} {y + dy * (half + 3)}", f"{x + dx * half} {y + dy * half}")
        for (dx, dy), link in LINKS.items()
        if tile.code & link
    )
    return (
        f'<path class="{tile.surface}" d="M{start[0]}L{start[1]}Q{x} {y} {end[1]}L{end[0]}" '
        f'stroke="{SURFACE_COLOURS[tile.surface]}" stroke-width="150">'
        f"<title>{tile.surface}</title></path>"
    )


def _circuit(track: CircuitTrack) -> Iterator[str]:
    centre = rail(track)
    count = len(centre)
    reach = (track.half_width + VERGE) * UNITS_PER_CIRCUIT_UNIT
    lap = centre * 2
    yield _line("verge", lap[: count + 2], _GRASS, 2 * reach + 70)
    for first in range(0, count, 4):
        yield _line("road", lap[first : first + 6], road_colour(track, first), 2 * reach - 50)
    if track.bridge and track.tunnel:
        first, last = track.tunnel
        yield _line("tunnel", centre[first : last + 1], _INK, 2 * reach - 50)
        first, last = track.bridge
        yield _line("bridge-rails", centre[first : last + 1], _BRIDGE, 2 * reach + 90)
        deck = centre[max(first - 1, 0) : last + 2]
        yield _line("bridge", deck, road_colour(track, first), 2 * reach - 50)
    for gate in track.gates[1:]:
        yield _line("gate", across(gate, reach + 35), _CHECKPOINT, 50)
    yield from _start(track.gates[0], reach + 70)


def _start(pose: Pose, reach: float) -> Iterator[str]:
    """A chequered line, and behind it an arrow that points the way."""
    square = reach / 2.5
    yield _line("start", across(pose, reach), _PAPER, 2 * square)
    for row, column in ((-1, 0), (0, 1), (-1, 2), (0, 3), (-1, 4)):
        ahead, right = (row + 0.5) * square, column * square - reach
        ends = beside(pose, ahead, right), beside(pose, ahead, right + square)
        yield _line("chequer", ends, _INK, square)
    arrow = [beside(pose, a * reach, r * reach) for a, r in ((-0.8, 0), (-1.7, 0.5), (-1.7, -0.5))]
    yield (
        f'<polygon class="arrow" points="{_points(arrow)}" fill="{_PAPER}" stroke="{_INK}" '
        'stroke-width="12"/>'
    )


def _line(name: str, places: Iterable[Place], colour: str, width: float) -> str:
    return (
        f'<polyline class="{name}" points="{_points(places)}" stroke="{colour}" '
        f'stroke-width="{width:.0f}"/>'
    )


def _points(places: Iterable[Place]) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in places)
