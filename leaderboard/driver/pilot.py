"""The hands on the controls: follows a route through the real physics. Kernels call this."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.driver import routes
from leaderboard.driver.routes import Floats
from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics import truck
from leaderboard.replay.physics.state import ONE, Course, State
from leaderboard.replay.physics.tick import reset, step
from leaderboard.rulesets.inputs import MAX_STEER
from trackgen.handling import FULL_TURN_SPEED

Ints = NDArray[np.int64]

YAW_PER_TURN = 8 * FULL_TURN_SPEED / 1024 / ONE / ONE  # radians a tick, for each step of steering
LOOK_UNITS = 40.0
OVERSPEED = 1.12  # So far over the limit it lifts off; further, it brakes.


class Style(NamedTuple):
    """How a route is followed. The pilot holds each decision for a few ticks, as a person does."""

    hold_ticks: int
    extra_ticks: int  # at most; drawn for each decision
    seed: int
    look_ticks: float  # how far ahead it aims
    cruise: float  # it lifts off above this share of the surface's top speed without nitro


def towards(state: State, route: Floats, point: int) -> tuple[float, float]:
    """The vector from the truck to a point of the line."""
    offset = route[routes.OFFSET, point]
    return (
        route[routes.CENTRE_X, point] + route[routes.RIGHT_X, point] * offset - state[at.X] / ONE,
        route[routes.CENTRE_Y, point] + route[routes.RIGHT_Y, point] * offset - state[at.Y] / ONE,
    )


def following(route: Floats, point: int) -> int:
    return point + 1 if point + 1 < route.shape[1] else 0


def catch_up(state: State, route: Floats, point: int) -> int:
    """The nearest point of the line, from `point` on."""
    x, y = towards(state, route, point)
    while True:
        next_x, next_y = towards(state, route, following(route, point))
        if next_x * next_x + next_y * next_y >= x * x + y * y:
            return point
        point, x, y = following(route, point), next_x, next_y


def aim(state: State, route: Floats, point: int, reach: float) -> tuple[float, float]:
    """The vector to where the line, after `point`, leaves a circle round the truck."""
    x, y = towards(state, route, point)
    for _ in range(route.shape[1]):
        point = following(route, point)
        next_x, next_y = towards(state, route, point)
        near, far = x * x + y * y, next_x * next_x + next_y * next_y
        if far > reach * reach:
            share = (reach * reach - near) / (far - near) if near < reach * reach else 1.0
            return x + (next_x - x) * share, y + (next_y - y) * share
        x, y = next_x, next_y
    return x, y


def choose_steer(state: State, route: Floats, point: int, speed: float, style: Style) -> int:
    """Pure pursuit, which also steers into the slide that the arc to its aim needs."""
    x, y = aim(state, route, point, LOOK_UNITS + speed * style.look_ticks)
    hx, hy = state[at.HEADING_X] / ONE, state[at.HEADING_Y] / ONE
    if x * hx + y * hy < 0:
        return MAX_STEER if hx * y - hy * x > 0 else -MAX_STEER
    # A little of the heading stands in for the velocity of a truck that has nearly stopped.
    vx, vy = state[at.VX] / ONE + hx, state[at.VY] / ONE + hy
    yaw = 2 * (vx * y - vy * x) / (x * x + y * y + 1)
    slide = (vx * hy - vy * hx) / (speed + 1)
    wanted = yaw * (ONE / state[at.GRIPS + state[at.SURFACE]] - 2)
    yaw += (wanted - slide) / (8 + 2 * style.hold_ticks + style.extra_ticks)
    steer = yaw / (YAW_PER_TURN * state[at.TURN])
    return int(max(0.0, min(2.0 * MAX_STEER, steer + MAX_STEER + 0.5))) - MAX_STEER


def choose_buttons(state: State, route: Floats, point: int, speed: float, style: Style) -> int:
    limit = route[routes.LIMIT, following(route, point)]
    if speed > limit * OVERSPEED:
        return BRAKE
    surface = state[at.SURFACE]
    if speed > min(limit, style.cruise * state[at.THRUSTS + surface] / state[at.DRAGS + surface]):
        return 0
    # It waits for a useful amount, rather than sipping the tank as it refills.
    enough = truck.NITRO_BURN * style.hold_ticks * (1 if state[at.BOOSTING] else 3)
    if route[routes.BOOST, point] > 0 and state[at.TANK] >= enough:
        return THROTTLE + NITRO
    return THROTTLE


def follow(
    state: State, course: Course, route: Floats, style: Style, max_ticks: int, runs: Ints
) -> int:
    """Drive until the finish or `max_ticks`. Fills rows of `runs`, and returns how many."""
    reset(state, course)
    point = 0  # The grid is just behind it.
    chance = style.seed
    count = 0
    while state[at.TICK] < max_ticks and state[at.FINISH_MS] == 0:
        point = catch_up(state, route, point)
        speed = sqrt(state[at.VX] * state[at.VX] + state[at.VY] * state[at.VY]) / ONE
        steer = choose_steer(state, route, point, speed, style)
        buttons = choose_buttons(state, route, point, speed, style)
        chance = (chance * 1103515245 + 12345) & 0x7FFFFFFF
        ticks = style.hold_ticks + ((chance * (style.extra_ticks + 1)) >> 31)
        if count == 0 or runs[count - 1, 1] != steer or runs[count - 1, 2] != buttons:
            runs[count, 0], runs[count, 1], runs[count, 2] = 0, steer, buttons
            count += 1
        for _ in range(min(ticks, max_ticks - state[at.TICK])):
            step(state, course, steer, buttons)
            runs[count - 1, 0] += 1
            if state[at.FINISH_MS] != 0:
                break
    return count
