"""The middle of the road, as one closed line for either kind of track."""

from trackgen.track import TILE_UNITS, UNITS_PER_CIRCUIT_UNIT, DirtTrack, Track

Point = tuple[float, float]

# The sines of eighths of a right angle, so that no result hangs on a platform's trigonometry.
SINES = (0.0, 0.19509, 0.38268, 0.55557, 0.70711, 0.83147, 0.92388, 0.98079, 1.0)
POINTS_PER_TILE = len(SINES) - 1


def centre_line(track: Track) -> list[Point]:
    """Points in dirt units and driving order, 35 to 60 apart. The first is on the start line."""
    if isinstance(track, DirtTrack):
        return _through_tiles(track)
    first, scale = track.gates[0].point, UNITS_PER_CIRCUIT_UNIT
    return [(x * scale, z * scale) for x, _, z in track.points[first:] + track.points[:first]]


def _through_tiles(track: DirtTrack) -> list[Point]:
    tiles, half = track.tiles, TILE_UNITS / 2
    points = []
    for index, tile in enumerate(tiles):
        before, after = tiles[index - 1], tiles[(index + 1) % len(tiles)]
        in_x, in_y = tile.x - before.x, tile.y - before.y
        out_x, out_y = after.x - tile.x, after.y - tile.y
        x, y = (2 * tile.x + 1 - in_x) * half, (2 * tile.y + 1 - in_y) * half
        for part in range(POINTS_PER_TILE):
            if (in_x, in_y) == (out_x, out_y):
                on = out = half * part / POINTS_PER_TILE
            else:
                on, out = half * SINES[part], half * (1 - SINES[-1 - part])
            points.append((x + in_x * on + out_x * out, y + in_y * on + out_y * out))
    return points
