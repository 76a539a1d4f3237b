"""A course: the flat list of integers that is all the physics knows of a track.

It is a header, the gates, a body that depends on the ground, and under rules 2 the tuning.
docs/spec/physics.md describes every entry. Lengths are whole dirt units, and directions have
length `FORWARD_LENGTH`.
"""

from collections.abc import Sequence
from typing import get_args

from trackgen.track import FORWARD_LENGTH, MASK_CELLS, Surface

SURFACES: tuple[Surface, ...] = get_args(Surface)
DIRT, CIRCUIT = range(2)

# The first entry is the ground, plus twice the index of the tuning if there is one.
GROUND, START_X, START_Y, START_DX, START_DY, GATE_COUNT, GATE_REACH, BODY = range(8)
WEST, NORTH, COLUMNS, ROWS = range(8, 12)  # dirt: the map of tiles
POINT_COUNT, ROAD_REACH, BARRIER_REACH = range(8, 11)  # circuits use the same entries
HEADER_SIZE = 12

# Gates and the points of a circuit are both records of a pose and one more number.
POSE_X, POSE_Y, POSE_DX, POSE_DY = range(4)
GATE_POINT = POINT_SLOPE = 4
RECORD_SIZE = 5

# A tile's block is its surface, then its rows of posts. A post is a corner of mask cells, and
# its bit is set when it touches grass.
POSTS = MASK_CELLS + 1
BLOCK_SIZE = 1 + POSTS

# The tuning is the number of laps, then the fields of a `Vehicle`.
LAPS, THRUST_SCALE, GRIP_SCALE, DRAG_SCALE, STEERING_SCALE, NITRO_SCALE = range(6)
TUNING_SIZE = 6

TICKS_PER_SECOND = 60
STOCK_TICKS = 5 * 60 * TICKS_PER_SECOND
TUNED_TICKS = 15 * 60 * TICKS_PER_SECOND

MAX_GATES = 16
MAX_SLOPE = FORWARD_LENGTH // 2
MAX_UNITS = 20_000
MAX_SIZE = 20_000


def tick_limit(course: Sequence[int]) -> int:
    return TUNED_TICKS if course[GROUND] >> 1 else STOCK_TICKS


def layout_size(course: Sequence[int]) -> int:
    """How many entries come before the tuning."""
    return course[GROUND] >> 1 or len(course)
