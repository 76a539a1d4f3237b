"""What holds whatever the inputs."""

import random
from itertools import pairwise
from math import dist, hypot

import pytest

from leaderboard.driver import routes
from leaderboard.driver.laps import drive, follow_route
from leaderboard.driver.medals import EXPERT
from leaderboard.replay.inputs import NITRO, THROTTLE
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.tick import reset, step
from tests.replay.rings import MASKS, ring
from tests.replay.samples import DIRT, FASTEST, FLAT, HILLY, MIXED, all_states, wild_runs
from trackgen import course as layout
from trackgen.course_building import dirt_course
from trackgen.dirt.masks import stored_masks
from trackgen.handling import ON_VERGE
from trackgen.track import VERGE
from trackgen.vehicles import tuned

CELL = at.ONE * 360 // 16


def in_grass(tiles, masks, x, y):
    (tile_x, column), (tile_y, row) = divmod(x // CELL, 16), divmod(y // CELL, 16)
    return (tile_x, tile_y) not in tiles or masks[tiles[tile_x, tile_y]][row] >> column & 1


def touches_grass(track, masks, states):
    """Whether a tick ends in a grass cell, or passes through one on its way."""
    tiles = {(tile.x, tile.y): tile.code for tile in track.tiles}
    return any(
        in_grass(tiles, masks, *((a[i] * part + b[i] * (4 - part)) // 4 for i in (at.X, at.Y)))
        for a, b in pairwise(states)
        for part in range(4)
    )


@pytest.mark.parametrize("track", [DIRT, MIXED], ids=["dirt", "mixed"])
def test_no_inputs_put_a_truck_in_the_grass(track):
    for seed in range(12):
        states = all_states(track, wild_runs(track, seed))
        assert states[-1][at.HITS] or states[-1][at.FINISH_MS]
        assert not touches_grass(track, stored_masks(track.mask_set), states)


def test_no_inputs_leave_the_bounds_or_bend_the_heading(track):
    west, north, east, south = (edge * at.ONE for edge in track.bounds)
    for seed in range(8):
        for state in all_states(track, wild_runs(track, seed)):
            assert west < state[at.X] < east
            assert north < state[at.Y] < south
            assert hypot(state[at.VX], state[at.VY]) < 14 * at.ONE
            assert abs(hypot(state[at.HEADING_X], state[at.HEADING_Y]) - at.ONE) < 32


def test_a_truck_can_always_drive_away_from_a_crash(track):
    for seed in range(8):
        crashed = all_states(track, [*wild_runs(track, seed, count=10), (200, 0, 5)])[-1]
        reached = 0
        for steer in (-8, 8):
            state = crashed.copy()
            for _ in range(150):
                step(state, track.course, steer, THROTTLE)
                reached = max(reached, dist(state[at.X : at.Y + 1], crashed[at.X : at.Y + 1]))
        assert reached > 100 * at.ONE


@pytest.mark.parametrize(
    ("vehicle", "speed"), [(None, 10), (FASTEST, 20)], ids=["stock", "fastest"]
)
def test_top_speed_into_one_cell_of_grass_never_passes_through_it(vehicle, speed):
    # Tiles of code 14 occur in no loop, so one can stand for a straight with a cell in the way.
    track, masks = ring(width=14, surface="tarmac"), [mask.copy() for mask in MASKS]
    masks[14] = MASKS[10].copy()
    masks[14][8] |= 1 << 8
    track.tiles[6] = type(track.tiles[6])(8, 0, 14, "tarmac")
    cell_x, cell_y = 8 * 360 + 180, 180
    for y in range(cell_y - 12, cell_y + 36, 2):
        grid = [type(track.start_line)(680 - y % 11, y, 4096, 0)]
        track.course[:] = dirt_course(track.tiles, masks, grid, track.start_line, track.checkpoint)
        raced = tuned(track, vehicle, 1) if vehicle else track
        states = all_states(raced, [(180, 0, THROTTLE), (200, 0, THROTTLE | NITRO)])
        assert max(state[at.VX] for state in states) > speed * at.ONE
        assert not touches_grass(track, masks, states)
        if cell_y < y < cell_y + 22:
            hit = next(state for state in states if state[at.HITS])
            assert hit[at.X] < cell_x * at.ONE
            assert hit[at.VX] <= 0


class Watched(int):
    """An integer that records the largest result of any arithmetic on it."""

    largest = 0


def watch(name):
    def operate(*operands):
        result = getattr(int, name)(*operands)
        Watched.largest = max(Watched.largest, abs(result))
        return Watched(result)

    setattr(Watched, name, operate)


for operator in ("add", "sub", "mul", "floordiv", "rshift"):
    watch(f"__{operator}__")
    watch(f"__r{operator}__")
watch("__neg__")
watch("__abs__")


def test_no_intermediate_value_comes_near_two_to_the_53(track):
    Watched.largest = 0
    course, state = list(map(Watched, track.course)), [0] * at.STATE_SIZE
    for runs in (drive(track, seed=1, skill=1).inputs, wild_runs(track, 1, count=40)):
        reset(state, course)
        for ticks, steer, buttons in runs:
            for _ in range(ticks):
                step(state, course, steer, buttons)
    assert 2**35 < Watched.largest < 2**48


def distance_to_arm(track, state, arm):
    first, last = arm
    count = len(track.points)
    points = (track.points[(first + n) % count] for n in range((last - first) % count + 1))
    return min(
        dist((x, z), (state[at.X] / at.ONE / 10, state[at.Y] / at.ONE / 10)) for x, _, z in points
    )


@pytest.mark.parametrize("track", [FLAT, HILLY], ids=["flat", "hilly"])
@pytest.mark.parametrize("arms", [("bridge", "tunnel"), ("tunnel", "bridge")])
def test_a_truck_cannot_turn_from_one_arm_onto_the_other(track, arms):
    own, other = (getattr(track, arm) for arm in arms)
    count = len(track.points)
    on_own = [
        state
        for state in all_states(track, drive(track, seed=0, skill=0.5).inputs)
        if (state[at.POINT] - own[0]) % count <= (own[1] - own[0]) % count
    ]
    crossing = min(on_own, key=lambda state: distance_to_arm(track, state, other))
    assert distance_to_arm(track, crossing, other) < 5
    chance = random.Random(1)
    for _ in range(12):
        state = on_own[max(0, on_own.index(crossing) - chance.randrange(50))].copy()
        steer, lock_ticks = chance.choice([-8, 8]), chance.randrange(25, 60)
        for tick in range(200):
            step(state, track.course, steer * (tick < lock_ticks), THROTTLE | NITRO)
            x, _, z = track.points[state[at.POINT]]
            off_centre = dist((x, z), (state[at.X] / at.ONE / 10, state[at.Y] / at.ONE / 10))
            assert off_centre < track.half_width + VERGE + 1
        assert state[at.HITS]
        assert abs((state[at.POINT] - crossing[at.POINT] + count // 2) % count - count // 2) < 50


@pytest.mark.parametrize("track", [FLAT, HILLY], ids=["flat", "hilly"])
def test_the_deeper_a_line_cuts_the_verge_the_slower_it_is(track):
    times, verge_ticks = [], []
    for widening in (1, 1.3, 1.6, 2):
        route = routes.racing_route(track)
        route[routes.OFFSET] *= widening
        lap = follow_route(track, route, EXPERT)
        times.append(lap.time_ms)
        verge_ticks.append(sum(s[at.SURFACE] == ON_VERGE for s in all_states(track, lap.inputs)))
    assert verge_ticks[0] < verge_ticks[1]
    assert times == sorted(times)


def test_a_climb_slows_a_truck_and_a_descent_speeds_it():
    def speed_on(slope):
        course, state = FLAT.course.copy(), [0] * at.STATE_SIZE
        slopes = slice(course[layout.BODY] + layout.POINT_SLOPE, None, layout.RECORD_SIZE)
        course[slopes] = [slope] * course[layout.POINT_COUNT]
        reset(state, course)
        for _ in range(40):
            step(state, course, 0, THROTTLE)
        return hypot(state[at.VX], state[at.VY])

    assert speed_on(400) * 1.1 < speed_on(0) < speed_on(-400) / 1.1
