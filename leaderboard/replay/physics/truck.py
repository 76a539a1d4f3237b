"""How a truck answers its controls, and a wall. Speeds and forces are in `ONE`ths a tick."""

from leaderboard.replay import inputs
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import ONE, Course, State
from trackgen import course as layout
from trackgen import handling
from trackgen.track import STOCK

FULL_TANK = 2000
NITRO_BURN = 10
ROLLING = 500
WHEEL_RATE = 16
SCRAPE = 3000
GLANCE = 2600
LIMITER_SQUARED = handling.LIMITER_SPEED**2


def clamp(value: int, limit: int) -> int:
    return max(-limit, min(limit, value))


def tuning(course: Course, entry: int, stock: int) -> int:
    """An entry of the course's tuning, or `stock` under rules 1."""
    first = course[layout.GROUND] >> 1
    return stock if first == 0 else course[first + entry]


def scaled(course: Course, entry: int, value: int) -> int:
    return (value * tuning(course, entry, STOCK)) // STOCK


def fit_vehicle(state: State, course: Course) -> None:
    """Scale the handling once, so that a vehicle's tick costs what the stock truck's does."""
    state[at.NITRO_PUSH] = scaled(course, layout.NITRO_SCALE, handling.NITRO_THRUST)
    state[at.TURN] = scaled(course, layout.STEERING_SCALE, handling.TURN_RATE * 1024)
    for surface in range(handling.SURFACE_COUNT):
        state[at.THRUSTS + surface] = scaled(course, layout.THRUST_SCALE, handling.THRUST[surface])
        state[at.DRAGS + surface] = scaled(course, layout.DRAG_SCALE, handling.DRAG[surface])
        state[at.GRIPS + surface] = scaled(course, layout.GRIP_SCALE, handling.GRIP[surface])
        state[at.HOLDS + surface] = scaled(course, layout.GRIP_SCALE, handling.HOLD[surface])


def rotate(state: State, angle: int) -> None:
    """Turn clockwise by a small angle. `keep` also draws the heading's length back to `ONE`."""
    hx = state[at.HEADING_X]
    hy = state[at.HEADING_Y]
    keep = (3 * ONE * ONE - hx * hx - hy * hy - angle * angle) >> 17
    state[at.HEADING_X] = (hx * keep - hy * angle) >> 16
    state[at.HEADING_Y] = (hy * keep + hx * angle) >> 16


def burn(state: State, buttons: int) -> int:
    """The thrust of the nitro. The tank refills only while the button is up."""
    state[at.BOOSTING] = 0
    if buttons & inputs.NITRO == 0:
        state[at.TANK] = min(FULL_TANK, state[at.TANK] + 1)
    elif buttons & inputs.BRAKE == 0 and state[at.TANK] >= NITRO_BURN and state[at.NITRO_PUSH] > 0:
        state[at.TANK] -= NITRO_BURN
        state[at.BOOSTING] = 1
    return state[at.BOOSTING] * state[at.NITRO_PUSH]


def control(state: State, steer: int, buttons: int) -> None:
    """Change the velocity and the heading by one tick of engine, tyres and steering."""
    surface = state[at.SURFACE]
    hx = state[at.HEADING_X]
    hy = state[at.HEADING_Y]
    vx = state[at.VX]
    vy = state[at.VY]
    forward = (vx * hx + vy * hy) >> 16
    slide = (vy * hx - vx * hy) >> 16

    thrust = state[at.THRUSTS + surface]
    push = burn(state, buttons)
    bite = clamp(forward, handling.FULL_TURN_SPEED)
    if buttons & inputs.BRAKE != 0:
        push -= thrust * 2 if forward > 0 else thrust >> 1
    elif buttons & inputs.THROTTLE != 0:
        push += thrust
        bite = max(bite, ONE)  # Spinning wheels swing a truck round, even with its nose in a wall.
    else:
        push -= clamp(forward, ROLLING)
    if vx * vx + vy * vy > LIMITER_SQUARED:
        push = min(push, 0)

    drag = state[at.DRAGS + surface]
    tyres = clamp((slide * state[at.GRIPS + surface]) >> 16, state[at.HOLDS + surface])
    state[at.VX] = vx + ((push * hx + tyres * hy - vx * drag) >> 16)
    state[at.VY] = vy + ((push * hy - tyres * hx - vy * drag) >> 16)

    state[at.WHEEL] += clamp(steer * 8 - state[at.WHEEL], WHEEL_RATE)
    if state[at.WHEEL] != 0:
        rotate(state, (state[at.WHEEL] * state[at.TURN] * bite) >> 26)


def strike(state: State, nx: int, ny: int) -> None:
    """Meet a wall that lies in the direction (nx, ny), a vector of length 4096."""
    state[at.HITS] += 1
    vx = state[at.VX]
    vy = state[at.VY]
    bounce = (max(0, vx * nx + vy * ny) * 5) >> 14
    vx -= (bounce * nx) >> 12
    vy -= (bounce * ny) >> 12
    state[at.VX] = vx - ((vx * SCRAPE) >> 16)
    state[at.VY] = vy - ((vy * SCRAPE) >> 16)

    # The nose glances off, so that a truck runs along a wall rather than sticking to it.
    # That never fights the steering, or a truck could not turn round between two walls.
    hx = state[at.HEADING_X]
    hy = state[at.HEADING_Y]
    glance = clamp((hy * nx - hx * ny) >> 14, GLANCE)
    if hx * nx + hy * ny > 0 and glance * state[at.WHEEL] >= 0:
        rotate(state, glance)
