"""Where each number lies in a state, which is a flat sequence of `STATE_SIZE` integers."""

from collections.abc import MutableSequence, Sequence
from itertools import dropwhile

from trackgen.course import MAX_GATES

State = MutableSequence[int]
Course = Sequence[int]

TICKS_PER_SECOND = 60
ONE = 65536  # a dirt unit, a dirt unit a tick, a radian, and the length of the heading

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
STATE_SIZE = SPLITS + MAX_GATES
