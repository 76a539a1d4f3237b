"""The ground of a dirt track: tiles whose grass is a wall.

The wall runs midway between posts that touch grass and posts that do not. That keeps the
truck's centre half a cell from the grass, and turns the mask's steps into slopes to glance off.
"""

from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import Course, State
from leaderboard.replay.physics.truck import strike
from trackgen import course as layout

CELL = 360  # a mask cell, in sixteenths of a unit
TILE = 16 * CELL
DIAGONAL = 2896  # 4096 / sqrt(2)

# `probe` gives a surface, or WALL + 3 * east + south: the way to the grass, in steps of -1, 0 or 1.
WALL = 16
FIRST_WALL = WALL - 4


def probe(course: Course, x: int, y: int) -> int:
    """What a truck with its centre at (x, y) would meet."""
    across = (x >> 12) - course[layout.WEST] * TILE
    down = (y >> 12) - course[layout.NORTH] * TILE
    if across < 0 or down < 0:
        return WALL
    column = across // CELL
    row = down // CELL
    if column >> 4 >= course[layout.COLUMNS] or row >> 4 >= course[layout.ROWS]:
        return WALL
    block = course[course[layout.BODY] + (row >> 4) * course[layout.COLUMNS] + (column >> 4)]
    if block == 0:
        return WALL
    upper = (course[block + 1 + (row & 15)] >> (column & 15)) & 3
    lower = (course[block + 2 + (row & 15)] >> (column & 15)) & 3
    if upper + lower == 0:
        return course[block]

    posts = (upper & 1) + (upper >> 1) + (lower & 1) + (lower >> 1)
    east = 2 * ((upper >> 1) + (lower >> 1)) - posts
    south = 2 * ((lower & 1) + (lower >> 1)) - posts
    depth = east * (2 * (across - column * CELL) - CELL) + south * (2 * (down - row * CELL) - CELL)
    if depth + (posts - 2) * CELL < 0:
        return course[block]
    return WALL + 3 * max(-1, min(1, east)) + max(-1, min(1, south))


def strike_grass(state: State, wall: int) -> None:
    if wall == WALL:  # Too deep to tell which way it faces: come at it again, more slowly.
        state[at.VX] = state[at.VX] >> 1
        state[at.VY] = state[at.VY] >> 1
    else:
        east = (wall - FIRST_WALL) // 3 - 1
        south = (wall - FIRST_WALL) % 3 - 1
        length = 4096 if east * south == 0 else DIAGONAL
        strike(state, east * length, south * length)


def move_on_dirt(state: State, course: Course) -> None:
    """A truck moves only to open ground, so it can never be in the grass."""
    found = probe(course, state[at.X] + state[at.VX], state[at.Y] + state[at.VY])
    if found >= FIRST_WALL:
        strike_grass(state, found)
        found = probe(course, state[at.X] + state[at.VX], state[at.Y] + state[at.VY])
        if found >= FIRST_WALL:
            strike_grass(state, WALL)
            return
    state[at.X] += state[at.VX]
    state[at.Y] += state[at.VY]
    state[at.SURFACE] = found
