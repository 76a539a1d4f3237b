"""The lap rule. Gate 0 is the line, and a dirt track's checkpoints are the others.

Only the gates just ahead of and behind the truck count. Crossing the one behind, backwards,
takes a crossing away, so a lap cannot be made of anything but the whole loop.
"""

from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import ONE, TICKS_PER_SECOND, Course, State
from trackgen import course as layout

GATE_POINTS = 8  # On a circuit, a gate is only there for a truck within so many points of it.


def past_gate(course: Course, gate: int, x: int, y: int) -> int:
    """How far (x, y) is past the gate's line; negative before it."""
    dx = x - course[gate + layout.POSE_X] * ONE
    dy = y - course[gate + layout.POSE_Y] * ONE
    return dx * course[gate + layout.POSE_DX] + dy * course[gate + layout.POSE_DY]


def at_gate(state: State, course: Course, gate: int) -> bool:
    dx = (state[at.X] >> 16) - course[gate + layout.POSE_X]
    dy = (state[at.Y] >> 16) - course[gate + layout.POSE_Y]
    if dx * dx + dy * dy > course[layout.GATE_REACH] * course[layout.GATE_REACH]:
        return False
    apart = abs(state[at.POINT] - course[gate + layout.GATE_POINT])
    return apart <= GATE_POINTS or apart >= course[layout.POINT_COUNT] - GATE_POINTS


def cross_forwards(state: State, course: Course, short: int, over: int) -> None:
    """Count the gate ahead. This tick took the truck from `short` of it to `over` it."""
    gate = state[at.GATE_AHEAD]
    state[at.GATE_BEHIND] = gate
    following = gate + layout.RECORD_SIZE
    state[at.GATE_AHEAD] = layout.HEADER_SIZE if following == course[layout.BODY] else following
    state[at.PASSED] += 1

    # The first crossing, of the line just after the start, has no split.
    if state[at.PASSED] == state[at.SPLIT_COUNT] + 2:
        thousandths = state[at.TICK] * 1000 - (over * 1000) // (short + over)
        time_ms = (thousandths + TICKS_PER_SECOND - 1) // TICKS_PER_SECOND
        state[at.SPLITS + state[at.SPLIT_COUNT]] = time_ms
        state[at.SPLIT_COUNT] += 1
        if state[at.SPLIT_COUNT] == state[at.SPLITS_NEEDED]:
            state[at.FINISH_MS] = time_ms
        elif gate == layout.HEADER_SIZE:  # The next time round starts with a clean record.
            state[at.TURNED_BACK] = 0
            state[at.MISSED_TICK] = 0
    elif gate == layout.HEADER_SIZE and state[at.TURNED_BACK] == 1 and state[at.MISSED_TICK] == 0:
        state[at.MISSED_TICK] = state[at.TICK]


def cross_backwards(state: State, course: Course) -> None:
    gate = state[at.GATE_BEHIND]
    state[at.GATE_AHEAD] = gate
    following = course[layout.BODY] if gate == layout.HEADER_SIZE else gate
    state[at.GATE_BEHIND] = following - layout.RECORD_SIZE
    state[at.PASSED] -= 1
    state[at.TURNED_BACK] = 1


def cross_gates(state: State, course: Course, from_x: int, from_y: int) -> None:
    """Apply the lap rule to a truck that has just come from (from_x, from_y)."""
    gate = state[at.GATE_AHEAD]
    if at_gate(state, course, gate):
        was = past_gate(course, gate, from_x, from_y)
        now = past_gate(course, gate, state[at.X], state[at.Y])
        if was < 0 and now >= 0:
            cross_forwards(state, course, -was, now)
            return
    gate = state[at.GATE_BEHIND]
    if at_gate(state, course, gate):
        was = past_gate(course, gate, from_x, from_y)
        if was >= 0 and past_gate(course, gate, state[at.X], state[at.Y]) < 0:
            cross_backwards(state, course)
