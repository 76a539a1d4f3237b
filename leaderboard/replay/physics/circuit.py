"""The ground of a circuit: a ribbon of tarmac, a verge on each side, and then barriers.

A truck knows only the road around its own point, which moves by at most one a tick. So at the
crossing the other arm does not exist for it.
"""

from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import ONE, Course, State
from leaderboard.replay.physics.truck import strike
from trackgen import course as layout
from trackgen.handling import GRAVITY, ON_VERGE, TARMAC


def gap_to_point(state: State, course: Course, point: int) -> int:
    """The square of the distance to a point, in sixteenths of a unit."""
    record = course[layout.BODY] + point * layout.RECORD_SIZE
    dx = (state[at.X] >> 12) - course[record + layout.POSE_X] * 16
    dy = (state[at.Y] >> 12) - course[record + layout.POSE_Y] * 16
    return dx * dx + dy * dy


def find_start_point(state: State, course: Course) -> None:
    """Walk back from the line to the grid, which may lie near the other arm."""
    point = course[layout.HEADER_SIZE + layout.GATE_POINT]
    count = course[layout.POINT_COUNT]
    point = max(0, min(count - 1, point))
    before = (point + count - 1) % count
    while gap_to_point(state, course, before) < gap_to_point(state, course, point):
        point = before
        before = (point + count - 1) % count
    state[at.POINT] = point
    state[at.SURFACE] = TARMAC


def follow_road(state: State, course: Course) -> None:
    point = state[at.POINT]
    last = course[layout.POINT_COUNT] - 1
    after = 0 if point == last else point + 1
    before = last if point == 0 else point - 1
    gap = gap_to_point(state, course, point)
    if gap_to_point(state, course, after) < gap:
        state[at.POINT] = after
    elif gap_to_point(state, course, before) < gap:
        state[at.POINT] = before


def move_on_circuit(state: State, course: Course) -> None:
    state[at.X] += state[at.VX]
    state[at.Y] += state[at.VY]
    follow_road(state, course)
    record = course[layout.BODY] + state[at.POINT] * layout.RECORD_SIZE
    dx = course[record + layout.POSE_DX]
    dy = course[record + layout.POSE_DY]
    x = state[at.X] - course[record + layout.POSE_X] * ONE
    y = state[at.Y] - course[record + layout.POSE_Y] * ONE
    right = (y * dx - x * dy) >> 12

    state[at.SURFACE] = TARMAC
    if abs(right) > course[layout.ROAD_REACH] * ONE:
        state[at.SURFACE] = ON_VERGE
        beyond = abs(right) - course[layout.BARRIER_REACH] * ONE
        if beyond > 0:
            nx = -dy if right > 0 else dy
            ny = dx if right > 0 else -dx
            state[at.X] -= (beyond * nx) >> 12
            state[at.Y] -= (beyond * ny) >> 12
            strike(state, nx, ny)

    pull = course[record + layout.POINT_SLOPE] * GRAVITY
    state[at.VX] -= (pull * dx) >> 24
    state[at.VY] -= (pull * dy) >> 24
