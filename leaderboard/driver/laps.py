"""Bot laps: real inputs, from a pilot whose line and timing vary with its seed and skill."""

import numpy as np
import xxhash

from leaderboard.driver import pilot, routes
from leaderboard.driver.pilot import Ints, Style, follow
from leaderboard.driver.routes import Floats, racing_route
from leaderboard.replay.compiled import kernel, load, local_state, pointer
from leaderboard.replay.physics import state as at
from leaderboard.rulesets.interface import DrivenLap, Undrivable
from trackgen.course import tick_limit
from trackgen.track import Track

ATTEMPTS = 8
WANDER_POINTS = 9  # between the knots of a pilot's error in line


def drive(track: Track, *, seed: int, skill: float) -> DrivenLap:
    """One lap, the same for the same arguments. Skill runs from 0, a beginner, to 1."""
    if not 0 <= skill <= 1:
        raise ValueError(f"Skill runs from 0 to 1, not {skill}.")
    chance = np.random.Generator(np.random.PCG64(xxhash.xxh3_128_intdigest(b"%d" % seed)))
    for _ in range(ATTEMPTS):
        route = racing_route(track)
        route[routes.OFFSET] *= 0.2 + 0.75 * skill
        route[routes.OFFSET] += _wander(chance, route.shape[1]) * (30 - 22 * skill)
        route[routes.LIMIT] *= 0.85 + 0.2 * skill
        route[routes.BOOST] *= _wander(chance, route.shape[1]) < 2.4 * skill - 1.2
        style = Style(
            hold_ticks=round(10 - 3 * skill),
            extra_ticks=6,
            seed=int(chance.random() * 2**31),
            look_ticks=23 + 3 * chance.random(),
            cruise=0.68 + skill * (0.3 + 0.7 * skill * skill * skill) + 0.04 * chance.random(),
        )
        if lap := follow_route(track, route, style):
            return lap
        skill = min(1, skill + 1 / (ATTEMPTS - 2))  # A beginner may run out of time on a long race.
    raise Undrivable(track.id)


def follow_route(track: Track, route: Floats, style: Style) -> DrivenLap | None:
    runs = np.empty((tick_limit(track.course), 3), np.int64)
    count, time_ms = _follow(load(track.course).array, route, style, runs)
    return DrivenLap(list(map(tuple, runs[:count].tolist())), time_ms) if time_ms else None


def _wander(chance: np.random.Generator, count: int) -> Floats:
    """A value for each point that drifts between -1 and 1."""
    knots = 2 * chance.random(count // WANDER_POINTS + 2) - 1
    knot, part = np.divmod(np.arange(count), WANDER_POINTS)
    return np.asarray(knots[knot] + (knots[knot + 1] - knots[knot]) * part / WANDER_POINTS)


@kernel(routes, pilot)
def _follow(course: Ints, route: Floats, style: Style, runs: Ints) -> tuple[int, int]:
    state = local_state()
    count = follow(state, pointer(course), route, style, len(runs), runs)
    return count, state[at.FINISH_MS]
