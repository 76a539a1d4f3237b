"""A track's par and medal times. Each is a lap that was driven, so each can be matched."""

from leaderboard.driver import routes
from leaderboard.driver.laps import DrivenLap, follow_route
from leaderboard.driver.pilot import Style
from leaderboard.driver.routes import Floats, Undrivable, racing_route
from leaderboard.driver.search import improve
from trackgen.track import Track
from trackgen.vehicles import steady_ticks

TRIALS = 14_000
SEARCH_TICKS = 4_200 * TRIALS  # A race longer than any generated track gets fewer trials.
DARING = 1.2  # The search starts this far over the route's speed limits, and finds where to lift.

# Bronze is a little slower than keeping to the middle of the road without nitro, which is how a
# newcomer drives. The medals divide the gap from par to there.
NEWCOMER_SLACK = 1.18
SHARES_OF_GAP = {"gold": 0.25, "silver": 0.55, "bronze": 1.0}
BISECTIONS = 12

# Quicker than any pilot of `drive`, so no bot's lap is ever a copy of a medal's.
EXPERT = Style(hold_ticks=3, extra_ticks=0, seed=0, look_ticks=20.0, cruise=2.0)


def plan(track: Track) -> dict[str, DrivenLap]:
    """Par, gold, silver and bronze, fastest first. A track always gets the same laps."""
    route = racing_route(track)
    daring, plain = route.copy(), route.copy()
    daring[routes.LIMIT] *= DARING
    plain[routes.OFFSET] = plain[routes.BOOST] = 0
    trials = min(TRIALS, SEARCH_TICKS // steady_ticks(track))
    par = follow_route(track, improve(track, daring, EXPERT, trials), EXPERT)
    newcomer = follow_route(track, plain, EXPERT)
    if par is None or newcomer is None:
        raise Undrivable(track)

    laps, last = {"par": par}, par
    gap_ms = newcomer.time_ms * NEWCOMER_SLACK - par.time_ms
    for medal, share in SHARES_OF_GAP.items():
        target_ms = max(last.time_ms + 1, par.time_ms + share * gap_ms)
        laps[medal] = last = _no_faster_than(track, route, target_ms)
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
