"""How a truck answers its controls, and a wall. Speeds and forces are in `ONE`ths a tick."""

from leaderboard.replay import inputs
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.state import ONE, State

# By surface: dirt, tarmac, gravel, mud, ice, and a circuit's verge.
THRUST = (4800, 5900, 4500, 4700, 3300, 4400)
DRAG = (900, 830, 920, 1200, 640, 1900)  # the share of its speed that a truck loses each tick
GRIP = (8500, 12500, 6500, 9500, 4200, 8000)  # the share of a slide that the tyres stop...
HOLD = (8200, 11500, 7000, 8500, 4800, 8000)  # ...up to this much
TARMAC, ON_VERGE = 1, 5

FULL_TANK = 2000
NITRO_BURN = 10
NITRO_THRUST = 3100
ROLLING = 500
WHEEL_RATE = 16
TURN_RATE = 19
FULL_TURN_SPEED = 2 * ONE
SCRAPE = 3000
GLANCE = 2600


def clamp(value: int, limit: int) -> int:
    return max(-limit, min(limit, value))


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
    elif buttons & inputs.BRAKE == 0 and state[at.TANK] >= NITRO_BURN:
        state[at.TANK] -= NITRO_BURN
        state[at.BOOSTING] = 1
    return state[at.BOOSTING] * NITRO_THRUST


def control(state: State, steer: int, buttons: int) -> None:
    """Change the velocity and the heading by one tick of engine, tyres and steering."""
    surface = state[at.SURFACE]
    hx = state[at.HEADING_X]
    hy = state[at.HEADING_Y]
    vx = state[at.VX]
    vy = state[at.VY]
    forward = (vx * hx + vy * hy) >> 16
    slide = (vy * hx - vx * hy) >> 16

    push = burn(state, buttons)
    bite = clamp(forward, FULL_TURN_SPEED)
    if buttons & inputs.BRAKE != 0:
        push -= THRUST[surface] * 2 if forward > 0 else THRUST[surface] >> 1
    elif buttons & inputs.THROTTLE != 0:
        push += THRUST[surface]
        bite = max(bite, ONE)  # Spinning wheels swing a truck round, even with its nose in a wall.
    else:
        push -= clamp(forward, ROLLING)

    tyres = clamp((slide * GRIP[surface]) >> 16, HOLD[surface])
    state[at.VX] = vx + ((push * hx + tyres * hy - vx * DRAG[surface]) >> 16)
    state[at.VY] = vy + ((push * hy - tyres * hx - vy * DRAG[surface]) >> 16)

    state[at.WHEEL] += clamp(steer * 8 - state[at.WHEEL], WHEEL_RATE)
    if state[at.WHEEL] != 0:
        rotate(state, (state[at.WHEEL] * TURN_RATE * bite) >> 16)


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
