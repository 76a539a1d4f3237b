"""A route: a line round the track, with a speed limit and a nitro plan for each of its points.

Only +, -, *, / and square roots touch these floats, so a route is the same on every machine.
"""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from leaderboard.replay.centre import centre_line
from leaderboard.replay.physics.dirt import FIRST_WALL, probe
from leaderboard.replay.physics.state import ONE
from leaderboard.rulesets.interface import Undrivable
from trackgen import course as layout
from trackgen.handling import FULL_LOCK_YAW, HOLD, LIMITER_SPEED, TARMAC
from trackgen.track import STOCK, TILE_UNITS, Track, Vehicle

Floats = NDArray[np.float64]

# The rows of a route. The line lies OFFSET to the right of the centre, between LEFT and RIGHT.
CENTRE_X, CENTRE_Y, RIGHT_X, RIGHT_Y, LEFT, RIGHT, GRIP, OFFSET, LIMIT, BOOST = range(10)
ROWS = 10

CACHED_ROUTES = 64
POINT_COUNTS = range(8, 4096)
PROBE_UNITS = 6
MARGIN_UNITS = 18
SMOOTHING_PASSES = 250
TOP_SPEED = 13.0  # units a tick; more than the stock truck reaches
BRAKING = 1.1  # as a share of the grip
BOOSTED_SHARE = 0.25  # of the points


def racing_route(track: Track) -> Floats:
    """The smoothest line that keeps clear of the edges, at the speed that its corners allow."""
    return _plan(track)[1].copy()


# An entry holds its track, so that the track's id cannot be used again while it is cached.
@cached(LRUCache(CACHED_ROUTES), key=id, lock=Lock())
def _plan(track: Track) -> tuple[Track, Floats]:
    # The pilot checks no index and trusts every number, and a track may come from a user's file.
    try:
        with np.errstate(all="raise", under="ignore"):
            route = _scan(track)
            _straighten(route)
            _pace(route, track.vehicle)
    except (ArithmeticError, IndexError) as error:
        raise Undrivable(track.id) from error
    return track, route


def _neighbours(values: Floats) -> tuple[Floats, Floats]:
    """The values of the point before and the point after each point."""
    ring = np.concatenate((values[..., -1:], values, values[..., :1]), axis=-1)
    return ring[..., :-2], ring[..., 2:]


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(vectors[0] * vectors[0] + vectors[1] * vectors[1]))


def _line(route: Floats, offsets: Floats) -> Floats:
    return np.asarray(route[CENTRE_X : CENTRE_Y + 1] + route[RIGHT_X : RIGHT_Y + 1] * offsets)


def _scan(track: Track) -> Floats:
    course, centre = track.course, np.array(centre_line(track)).T
    if not (centre.shape[-1] in POINT_COUNTS and np.isfinite(centre).all()):
        raise Undrivable(track.id)
    before, after = _neighbours(centre)
    forward = (after - before) / _length(after - before)
    route = np.zeros((ROWS, centre.shape[1]))
    route[: RIGHT_Y + 1] = *centre, -forward[1], forward[0]
    if course[layout.GROUND] & 1 == layout.CIRCUIT:
        route[LEFT], route[RIGHT] = -course[layout.ROAD_REACH], course[layout.ROAD_REACH]
        route[GRIP] = HOLD[TARMAC] / ONE
        return route
    for point, (x, y, dx, dy) in enumerate((route[: RIGHT_Y + 1].T * ONE).astype(int).tolist()):
        surface = probe(course, x, y)
        route[GRIP, point] = HOLD[surface if surface < FIRST_WALL else 0] / ONE
        route[LEFT, point] = -_open_units(course, x, y, -dx, -dy)
        route[RIGHT, point] = _open_units(course, x, y, dx, dy)
    return route


def _open_units(course: list[int], x: int, y: int, dx: int, dy: int) -> int:
    for reach in range(TILE_UNITS // 6, TILE_UNITS // 2, PROBE_UNITS):
        if probe(course, x + dx * reach, y + dy * reach) >= FIRST_WALL:
            break
    return reach - PROBE_UNITS


def _straighten(route: Floats) -> None:
    """Minimise the line's bending, by gradient descent with momentum."""
    left = np.maximum.reduce([route[LEFT], *_neighbours(route[LEFT])]) + MARGIN_UNITS
    right = np.minimum.reduce([route[RIGHT], *_neighbours(route[RIGHT])]) - MARGIN_UNITS
    offsets = guess = route[OFFSET]
    for done in range(SMOOTHING_PASSES):
        line = _line(route, guess)
        bend = np.add(*_neighbours(line)) - 2 * line
        # The second term shortens the line as well: distance costs as much as corners do.
        slope = np.add(*_neighbours(bend)) - 2 * bend - 0.08 * bend
        across = slope[0] * route[RIGHT_X] + slope[1] * route[RIGHT_Y]
        moved = np.minimum(right, np.maximum(left, guess - across / 17))
        offsets, guess = moved, moved + (moved - offsets) * (done / (done + 3))
    route[OFFSET] = offsets


def _pace(route: Floats, vehicle: Vehicle | None) -> None:
    line = _line(route, route[OFFSET])
    before, after = _neighbours(line)
    into, out = line - before, after - line
    gaps = _length(out)
    turn = np.abs(into[0] * out[1] - into[1] * out[0])
    curvature = 2 * turn / (_length(into) * gaps * _length(after - before) + 1e-9)
    curvature = (np.add(*_neighbours(curvature)) + curvature) / 3
    top, hold, brakes = np.full_like(gaps, TOP_SPEED), route[GRIP], route[GRIP]
    if vehicle:  # Its steering, or its brakes, may give out before its tyres do.
        yaw = FULL_LOCK_YAW * vehicle.steering / STOCK
        top = np.minimum(LIMITER_SPEED / ONE, yaw / (curvature + 1e-9))
        hold, brakes = hold * vehicle.grip / STOCK, brakes * vehicle.thrust / STOCK
    squares = np.minimum(top * top, hold / (curvature + 1e-9)).tolist()
    braking = (2 * BRAKING * brakes * gaps).tolist()
    count = len(squares)
    for point in range(count - 1, -count, -1):  # Twice round, to carry braking over the line.
        squares[point - 1] = min(squares[point - 1], squares[point] + braking[point - 1])
    route[LIMIT] = np.sqrt(squares)

    # Nitro pays where the road stays fast for a while, so that the speed is kept.
    room = np.minimum.reduce([np.roll(route[LIMIT], -ahead) for ahead in range(5)])
    route[BOOST] = room >= np.sort(room)[-int(count * BOOSTED_SHARE)]
