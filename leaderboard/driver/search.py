"""Improves a route by trial: change a stretch, drive the lap, and keep what is no slower."""

import numpy as np

from leaderboard.driver import changes, pilot, routes
from leaderboard.driver.changes import change, copy_choices
from leaderboard.driver.pilot import Ints, Style, follow
from leaderboard.driver.routes import Floats
from leaderboard.replay.compiled import kernel, load, local_state, pointer
from leaderboard.replay.physics import state as at
from trackgen.course import tick_limit
from trackgen.track import Track


def improve(track: Track, route: Floats, style: Style, trials: int) -> Floats:
    """A route at least as fast as `route`, and always the same one."""
    draws = np.random.Generator(np.random.PCG64(0)).random((trials, changes.DRAWS))
    best, runs = route.copy(), np.empty((tick_limit(track.course), 3), np.int64)
    _climb(load(track.course).array, best, best.copy(), style, draws, runs)
    return best


@kernel(routes, pilot, changes)
def _climb(
    course: Ints, best: Floats, trial: Floats, style: Style, draws: Floats, runs: Ints
) -> None:
    state = local_state()
    best_ms, best_ticks = 0, len(runs)
    for number in range(len(draws)):
        follow(state, pointer(course), trial, style, best_ticks, runs)
        time_ms = state[at.FINISH_MS]
        if time_ms != 0 and (best_ms == 0 or time_ms <= best_ms):
            best_ms, best_ticks = time_ms, state[at.TICK]
            copy_choices(trial, best)
        else:
            copy_choices(best, trial)
        change(trial, draws[number])
