"""Tracks and inputs that the tests of the physics share."""

import random
from datetime import date

from leaderboard.driver.laps import drive
from leaderboard.replay import interpreted
from leaderboard.replay.inputs import pack
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec
from trackgen.track import Vehicle

DIRT = generate(daily_spec(date(2026, 9, 7), 1))
MIXED = generate(daily_spec(date(2026, 9, 8), 2, surfaces=True))
FLAT = generate(circuit_spec(12345))
HILLY = generate(circuit_spec(7, hills=True))
TRACKS = {"dirt": DIRT, "mixed": MIXED, "flat": FLAT, "hilly": HILLY}
BUGGY = Vehicle(thrust=1200, grip=900)
FASTEST = Vehicle(thrust=2000, grip=2000, drag=500, steering=2000, nitro=2000)


def wild_runs(track, seed, count=80):
    """Part of a good lap, then mashed keys, so that crashes happen all round the track."""
    chance = random.Random(seed)
    runs = drive(track, seed=seed, skill=1).inputs
    return runs[: chance.randrange(len(runs))] + [
        (chance.randint(1, 50), chance.randint(-8, 8), chance.choice([1, 1, 5, 5, *range(8)]))
        for _ in range(count)
    ]


def all_states(track, runs):
    return [state.copy() for state in interpreted.states(track.course, runs)]


def verdict(track, runs, claimed_ms=None):
    return interpreted.judge(track, [(pack(runs), claimed_ms)])[0]
