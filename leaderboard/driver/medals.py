"""A track's par and medal times. Each is a lap that was driven, so each can be matched."""

from leaderboard.driver import routes
from leaderboard.driver.laps import DrivenLap, Undrivable, follow_route
from leaderboard.driver.pilot import Style
from leaderboard.driver.routes import Floats, racing_route
from leaderboard.driver.search import improve
from trackgen.track import Track

TRIALS = 6000
SHARES_OF_PAR = {"gold": 1.10, "silver": 1.22, "bronze": 1.50}
BISECTIONS = 12

# Quicker than any pilot of `drive`, so no bot's lap is ever a copy of a medal's.
EXPERT = Style(hold_ticks=3, extra_ticks=0, seed=0, look_ticks=20.0, cruise=2.0)


def plan(track: Track) -> dict[str, DrivenLap]:
    """Par, gold, silver and bronze, fastest first. A track always gets the same laps."""
    route = racing_route(track)
    best = route.copy()
    best[routes.LIMIT] *= 1.2
    par = follow_route(track, improve(track, best, EXPERT, TRIALS), EXPERT)
    if par is None:
        raise Undrivable(track)
    laps = {"par": par}
    floor_ms = par.time_ms
    for medal, share in SHARES_OF_PAR.items():
        laps[medal] = _no_faster_than(track, route, max(floor_ms + 1, par.time_ms * share))
        floor_ms = laps[medal].time_ms
    return laps


def _no_faster_than(track: Track, route: Floats, target_ms: float) -> DrivenLap:
    """The lap nearest above the target, found by bisecting the speed at which the pilot lifts."""
    slow, fast = 0.2, EXPERT.cruise
    found = []
    for _ in range(BISECTIONS):
        cruise = (slow + fast) / 2
        lap = follow_route(track, route, EXPERT._replace(cruise=cruise))
        if lap and lap.time_ms >= target_ms:
            found.append(lap)
            slow = cruise
        else:
            fast = cruise
    if not found:
        raise Undrivable(track)
    return min(found, key=lambda lap: lap.time_ms)
