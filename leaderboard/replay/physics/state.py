"""Where each number lies in a state, which is a flat sequence of `STATE_SIZE` integers."""

from collections.abc import MutableSequence, Sequence
from itertools import dropwhile

from trackgen import course, handling
from trackgen.spec import MAX_LAPS

State = MutableSequence[int]
Course = Sequence[int]

TICKS_PER_SECOND = course.TICKS_PER_SECOND
ONE = handling.ONE

TICK = 0
X, Y = 1, 2
VX, VY = 3, 4
HEADING_X, HEADING_Y = 5, 6
WHEEL = 7  # follows 8 times the steering input, a little late
TANK = 8
BOOSTING = 9  # 1 if nitro burned on this tick
SURFACE = 10
HITS = 11  # ticks spent against grass or a barrier
POINT = 12  # the nearest point of a circuit's centre line, which tells bridge from tunnel
PASSED = 13  # gates crossed forwards, less those crossed backwards
GATE_AHEAD, GATE_BEHIND = 14, 15  # places in the course
TURNED_BACK = 16  # 1 once any gate has been crossed backwards
MISSED_TICK = 17  # when the line was first reached again without a lap
FINISH_MS = 18  # 0 until the lap is done
SPLIT_COUNT = 19
FIELDS: dict[str, int] = dict(dropwhile(lambda item: item[0] != "TICK", vars().items()))  # so far

SPLITS = 20

# What follows the splits is set at the start, from the course, and never changes.
SPLITS_NEEDED = SPLITS + course.MAX_GATES * MAX_LAPS
NITRO_PUSH = SPLITS_NEEDED + 1
TURN = NITRO_PUSH + 1  # the turn rate, in 1,024ths
THRUSTS = TURN + 1  # This and the next three hold a number for each surface.
DRAGS = THRUSTS + handling.SURFACE_COUNT
GRIPS = DRAGS + handling.SURFACE_COUNT
HOLDS = GRIPS + handling.SURFACE_COUNT
STATE_SIZE = HOLDS + handling.SURFACE_COUNT
