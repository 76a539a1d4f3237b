"""Hand-made layouts for tests to share."""

from trackgen.generate import generate
from trackgen.spec import Spline, TileLoop, hand_made_spec

QUARRY = TileLoop(
    ((0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (2, 2), (1, 2), (0, 2), (0, 1)),
)
# It runs anticlockwise, west and north of 0, and its two long sides lie next to each other.
HAIRPINS = TileLoop(
    (*((-x, -3) for x in range(1, 7)), *((-x, -2) for x in range(6, 0, -1))),
    surfaces=("dirt", "tarmac", "tarmac", "gravel", "mud", "dirt") + ("ice",) * 3 + ("dirt",) * 3,
    checkpoints=(5, 6, 11),
)
RING = Spline(
    ((300, 0, 0), (200, 0, 220), (-200, 0, 220), (-300, 0, 0), (-200, 0, -220), (200, 0, -220))
)


def eight(over=0, under=0, scale=1):
    """A figure of eight, whose arms cross at the heights `over` and `under`."""
    lobe = ((150, 120), (300, 0), (150, -120))
    east, west = ([(way * x * scale, 0, z * scale) for x, z in lobe] for way in (1, -1))
    return Spline(((0, over, 0), *east, (0, under, 0), *west))


def build(layout):
    return generate(hand_made_spec("test", layout))


def comb(teeth, length):
    """A loop of tiles that runs up and down `teeth` pairs of neighbouring columns."""
    cells = []
    for x in range(0, 2 * teeth, 2):
        cells += [(x, y) for y in range(1, length)] + [(x + 1, y) for y in range(length - 1, 0, -1)]
    return TileLoop((*cells, *((x, 0) for x in range(2 * teeth - 1, -1, -1))))


def flat(*places, half_width=9):
    return Spline(tuple((x, 0, z) for x, z in places), half_width)


def square(reach, half_width=9):
    """A round circuit through four points, each `reach` from 0."""
    return flat((reach, 0), (0, reach), (-reach, 0), (0, -reach), half_width=half_width)


# Its far loop is much the smaller, so its bridge and tunnel are close together by road.
CURL = flat((0, 0), (70, 50), (120, 0), (70, -50), (-200, 160), (-600, 0), (-200, -160))
