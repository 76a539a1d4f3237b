"""The start of a lap, and one tick of it."""

from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.circuit import find_start_point, move_on_circuit
from leaderboard.replay.physics.dirt import move_on_dirt
from leaderboard.replay.physics.gates import cross_gates
from leaderboard.replay.physics.state import ONE, Course, State
from leaderboard.replay.physics.truck import FULL_TANK, control, fit_vehicle, tuning
from trackgen import course as layout


def reset(state: State, course: Course) -> None:
    """Stand the truck in the first grid slot."""
    for field in range(at.STATE_SIZE):
        state[field] = 0
    fit_vehicle(state, course)
    state[at.SPLITS_NEEDED] = course[layout.GATE_COUNT] * tuning(course, layout.LAPS, 1)
    state[at.X] = course[layout.START_X] * ONE
    state[at.Y] = course[layout.START_Y] * ONE
    state[at.HEADING_X] = course[layout.START_DX] * 16
    state[at.HEADING_Y] = course[layout.START_DY] * 16
    state[at.TANK] = FULL_TANK
    state[at.GATE_AHEAD] = layout.HEADER_SIZE
    state[at.GATE_BEHIND] = course[layout.BODY] - layout.RECORD_SIZE
    if course[layout.GROUND] & 1 == layout.DIRT:
        move_on_dirt(state, course)  # It goes nowhere, but learns its surface.
    else:
        find_start_point(state, course)


def step(state: State, course: Course, steer: int, buttons: int) -> None:
    """Advance one tick. A truck can roll on past the finish, but its lap no longer changes."""
    from_x = state[at.X]
    from_y = state[at.Y]
    state[at.TICK] += 1
    control(state, steer, buttons)
    if course[layout.GROUND] & 1 == layout.DIRT:
        move_on_dirt(state, course)
    else:
        move_on_circuit(state, course)
    if state[at.FINISH_MS] == 0:
        cross_gates(state, course, from_x, from_y)
