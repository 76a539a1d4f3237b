"""A small dirt track that tests can reason about: a rectangle of tiles with straight edges."""

from trackgen.course_building import dirt_course
from trackgen.track import DirtTrack, Pose, Tile

LINKS = {(0, -1): 1, (1, 0): 2, (0, 1): 4, (-1, 0): 8}
MARGIN = 3


def plain_mask(code):
    def is_road(column, row):
        across, down = MARGIN <= column < 16 - MARGIN, MARGIN <= row < 16 - MARGIN
        north, south = row < 8 and code & 1, row >= 8 and code & 4
        east, west = column >= 8 and code & 2, column < 8 and code & 8
        return (across and (down or north or south)) or (down and (east or west))

    return [sum(1 << x for x in range(16) if not is_road(x, y)) for y in range(16)]


MASKS = [plain_mask(code) for code in range(16)]


def ring(width=9, height=3, surface="dirt", masks=MASKS):
    """Clockwise. The grid is at the west end of the top row, whose middle is at y = 180."""
    cells = [(x, 0) for x in range(width)] + [(width - 1, y) for y in range(1, height)]
    cells += [(width - 1 - x, height - 1 - y) for x, y in cells[1:-1]]
    cells = cells[2:] + cells[:2]
    tiles = []
    for index, (x, y) in enumerate(cells):
        neighbours = cells[index - 1], cells[(index + 1) % len(cells)]
        tiles.append(Tile(x, y, sum(LINKS[nx - x, ny - y] for nx, ny in neighbours), surface))
    grid, line = [Pose(680, 180, 4096, 0)], Pose(720, 180, 4096, 0)
    checkpoint = Pose((width - 2) * 360, height * 360 - 180, -4096, 0)
    return DirtTrack(
        id="ring",
        seed="ring",
        rules_version=1,
        distance=360 * len(tiles),
        checkpoint_count=1,
        difficulty="easy",
        bounds=(0, 0, width * 360, height * 360),
        grid=grid,
        course=dirt_course(tiles, masks, grid, line, checkpoint),
        tiles=tiles,
        mask_set=1,
        start_line=line,
        checkpoint=checkpoint,
    )
