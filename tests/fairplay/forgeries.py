"""Simulated cheats and simulated honest drivers, for measuring the near-copy rules."""

import numpy as np

from leaderboard.driver.laps import drive
from leaderboard.replay.compiled import judge, kernel, load, local_state, pointer
from leaderboard.replay.ghosts import INTERVAL_TICKS, trace
from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE, pack, unpack
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.tick import reset, step
from tests.driver.keyboard import keyboard_lap
from trackgen.course import STOCK_TICKS

ATTEMPTS = 30


def honest_lap(track, seed, skill, keyboard=False):
    """A bot's lap, or that line driven with keys: full lock or none, held for four ticks."""
    lap = pack(drive(track, seed=seed, skill=skill).inputs)
    return (keyboard and _chase(track, lap, steer_step=8)) or lap


def newcomer_lap(track, chance):
    """Keys pressed late and misjudged, as by a person."""
    runs, lag_ticks = [], chance.randint(6, 14)
    keyboard_lap(track, lag_ticks, seed=chance.getrandbits(60), record=runs)
    return pack(runs)


def scraping_lap(track, chance):
    """Holds the throttle and lets the walls steer. Some also tap a key, seldom or all the way."""
    steer = chance.choice((0, 0, 0, -1, 1, -8, 8))
    key = chance.choice([(steer, THROTTLE + NITRO), (steer, 0), (-8, THROTTLE), (8, THROTTLE)])
    longest, runs, ticks = (
        chance.choice((20, 100, 1_000, 5_000)),
        [(chance.randint(1, 30), 0, 0)],
        0,
    )
    while ticks < STOCK_TICKS - longest - 100:
        held, tapped = chance.randint(3, longest), chance.randint(2, 8)
        runs += [(held, steer, THROTTLE), (tapped, *key)]
        ticks += held + tapped
    return pack(runs)


def forge(alteration, track, lap, chance):
    """An altered copy that counts and that the exact-copy rule lets through, or None."""
    [original] = judge(track, [(lap, None)])
    for _ in range(ATTEMPTS):
        if copy := ALTERATIONS[alteration](track, lap, chance):
            [verdict] = judge(track, [(copy, None)])
            if verdict.time_ms and verdict.path_hash != original.path_hash:
                return copy
    return None


def delayed(track, lap, chance):
    """Waits on the grid for up to half a second."""
    return pack([(chance.randint(1, 30), 0, 0), *unpack(lap)])


def tweaked(track, lap, chance, changes=3):
    """Changes the length or the steering of a few runs."""
    runs = unpack(lap)
    for index in chance.sample(range(len(runs)), changes):
        ticks, steer, buttons = runs[index]
        by = chance.choice((-1, 1))
        lengthen = chance.random() < 0.5
        runs[index] = (
            (max(1, ticks + by), steer, buttons)
            if lengthen
            else (ticks, max(-8, min(8, steer + by)), buttons)
        )
    return _run_on(runs)


def improved(track, lap, chance):
    """Tries 300 small changes, and keeps each that makes the lap faster."""
    best_ms = judge(track, [(lap, None)])[0].time_ms
    for _ in range(300):
        trial = tweaked(track, lap, chance, changes=1)
        time_ms = judge(track, [(trial, None)])[0].time_ms
        if time_ms and time_ms < best_ms:
            lap, best_ms = trial, time_ms
    return lap


def jittered(track, lap, chance):
    """Breaks up half of the longer runs with a twitch of the wheel one way and back."""
    runs = []
    for ticks, steer, buttons in unpack(lap):
        if ticks >= 4 and abs(steer) < 8 and chance.random() < 0.5:
            twitch = [(1, steer + by, buttons) for by in chance.choice([(-1, 1), (1, -1)])]
            runs += [(1, steer, buttons), *twitch, (ticks - 3, steer, buttons)]
        else:
            runs.append((ticks, steer, buttons))
    return _run_on(runs)


def spliced(track, lap, chance):
    """Keeps the first 60% to 90% of the inputs, and finishes along another driver's line."""
    other = honest_lap(track, chance.getrandbits(30), 1)
    return _chase(track, other, stolen=lap, share=chance.uniform(0.6, 0.9))


def traced(track, lap, chance):
    """Sees only the public ghost, and finds inputs of its own that follow it."""
    return _chase(track, lap, hold=chance.randint(2, 4))


def traced_faster(track, lap, chance):
    """Follows the ghost's line while aiming to be 0.5% to 2% quicker."""
    return _chase(track, lap, hold=chance.randint(2, 4), pace=chance.uniform(1.005, 1.02))


ALTERATIONS = {
    each.__name__: each
    for each in (delayed, tweaked, improved, jittered, spliced, traced, traced_faster)
}


def _run_on(runs):
    """Ends with two seconds of throttle, in case the changed lap is slower."""
    ending = (120, 0, THROTTLE)
    return pack(runs if runs[-1][0] >= 120 else [*runs, ending])


def _chase(track, lap, *, steer_step=1, hold=4, pace=1.0, stolen=None, share=0.0):
    ghost = trace(track, lap)
    known = np.minimum(np.arange(len(ghost.x)) * INTERVAL_TICKS, ghost.ticks)
    ticks = np.arange(0, ghost.ticks + 90, pace)
    target = np.stack([_smooth(ticks, known, axis) for axis in (ghost.x, ghost.y)], axis=1)
    controls, kept = np.zeros((STOCK_TICKS, 2), np.int64), 0
    if stolen:
        runs = np.array(unpack(stolen))
        prefix = np.repeat(runs[:, 1:], runs[:, 0], axis=0)
        kept = int(len(prefix) * share)
        controls[:kept] = prefix[:kept]
    count = _follow(load(track.course).array, target, steer_step, hold, kept, controls)
    return count and pack((1, *each) for each in controls[:count].tolist())


def _smooth(ticks, known, places):
    """A ghost's coordinate at each tick, carried on past the finish."""
    speed = (places[-1] - places[-4]) / (known[-1] - known[-4])
    return np.interp(ticks, [*known, known[-1] + 100], [*places, places[-1] + 100 * speed])


@kernel()
def _follow(course_array, target, steer_step, hold, kept, controls):
    """Holds, for a few ticks, whichever controls stay nearest the target over the next twenty."""
    course, state, trial = pointer(course_array), local_state(), local_state()
    reset(state, course)
    place = steer = buttons = 0
    for tick in range(min(STOCK_TICKS, 2 * len(target))):
        if tick < kept:
            steer, buttons = controls[tick, 0], controls[tick, 1]
        elif (tick - kept) % hold == 0:
            least = np.inf
            reach = len(target) if kept and tick == kept else 2 * hold + 1
            for index in range(place, min(place + reach, len(target))):
                gap = (target[index, 0] - state[at.X] / at.ONE) ** 2
                gap += (target[index, 1] - state[at.Y] / at.ONE) ** 2
                if gap < least:
                    least, place = gap, index
            if not kept:
                place = min(tick, place + 3)
            least = np.inf
            for try_buttons in (THROTTLE, THROTTLE + NITRO, 0, BRAKE):
                for try_steer in range(-8, 9, steer_step):
                    for then_steer in range(-8, 9, max(4, steer_step)):
                        for field in range(at.STATE_SIZE):
                            trial[field] = state[field]
                        cost = 0.0
                        for ahead in range(20):
                            step(trial, course, try_steer if ahead < 8 else then_steer, try_buttons)
                            index = min(place + ahead + 1, len(target) - 1)
                            cost += (target[index, 0] - trial[at.X] / at.ONE) ** 2
                            cost += (target[index, 1] - trial[at.Y] / at.ONE) ** 2
                            if cost >= least:
                                break
                        if cost < least:
                            least, steer, buttons = cost, try_steer, try_buttons
        controls[tick, 0], controls[tick, 1] = steer, buttons
        step(state, course, steer, buttons)
        if state[at.FINISH_MS]:
            return tick + 1
    return 0
