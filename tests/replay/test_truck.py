from itertools import pairwise
from math import dist, hypot

import pytest

from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.truck import FULL_TANK
from tests.replay.rings import ring
from tests.replay.samples import all_states

STRAIGHT = ring(width=30)


def speed(state):
    return hypot(state[at.VX], state[at.VY]) / at.ONE


def place(state):
    return state[at.X] / at.ONE, state[at.Y] / at.ONE


def test_a_truck_left_alone_stays_on_the_grid():
    assert place(all_states(STRAIGHT, [(600, 8, 0)])[-1]) == (680, 180)


def test_a_truck_coasts_on_and_brakes_stop_it_sooner_and_then_reverse_it():
    coasting = all_states(STRAIGHT, [(200, 0, THROTTLE), (40, 0, 0)])[-1]
    braking = all_states(STRAIGHT, [(200, 0, THROTTLE), (40, 0, BRAKE | THROTTLE)])[-1]
    assert coasting[at.VX] > 2 * at.ONE
    assert braking[at.VX] < 0


def test_positive_steer_turns_right_and_the_truck_slides_behind_its_nose():
    state = all_states(STRAIGHT, [(200, 0, THROTTLE), (15, 8, THROTTLE)])[-1]
    assert state[at.HEADING_Y] / state[at.HEADING_X] > state[at.VY] / state[at.VX] > 0


def test_a_tank_of_nitro_lasts_about_four_tiles_and_refills_slowly():
    states = all_states(STRAIGHT, [(200, 0, THROTTLE), (300, 0, THROTTLE | NITRO), (600, 0, 0)])
    boosted = sum(dist(place(a), place(b)) for a, b in pairwise(states) if b[at.BOOSTING])
    assert 3.5 < boosted / 360 < 4.5
    assert max(map(speed, states)) > 1.5 * speed(states[200])
    assert states[500][at.TANK] == 0 < states[-1][at.TANK] < FULL_TANK / 2


def test_surfaces_differ_in_drag_and_in_grip():
    top_speed, grip = {}, {}
    for surface in ("tarmac", "dirt", "gravel", "mud", "ice"):
        states = all_states(ring(30, surface=surface), [(500, 0, THROTTLE), (15, 8, 0)])
        top_speed[surface], grip[surface] = speed(states[500]), states[-1][at.VY]
    assert sorted(top_speed, key=top_speed.get) == ["mud", "gravel", "ice", "dirt", "tarmac"]
    assert grip["ice"] < grip["gravel"] < grip["dirt"] < grip["tarmac"]


@pytest.mark.parametrize("lock_ticks", [10, 20, 30])
def test_grass_costs_speed_but_the_truck_runs_on_without_steering(lock_ticks):
    runs = [(200, 0, THROTTLE), (lock_ticks, 8, THROTTLE), (240, 0, THROTTLE)]
    states = all_states(STRAIGHT, runs)
    hit = next(tick for tick, state in enumerate(states) if state[at.HITS])
    assert speed(states[hit]) < 0.96 * speed(states[hit - 1])
    assert states[-1][at.X] - states[hit][at.X] > 400 * at.ONE
