"""A track's par and medal times. Each is a lap that was driven, so each can be matched."""

from itertools import product
from math import inf

from leaderboard.driver import routes
from leaderboard.driver.laps import follow_route
from leaderboard.driver.pilot import Style
from leaderboard.driver.routes import Floats, racing_route
from leaderboard.driver.search import improve
from leaderboard.rulesets.interface import DrivenLap, Undrivable
from trackgen.course import TICKS_PER_SECOND, tick_limit
from trackgen.track import Track, Vehicle
from trackgen.vehicles import steady_ticks

TRIALS = 14_000
SEARCH_TICKS = 5_000 * TRIALS  # A race longer than any generated track gets fewer trials.
DARING = 1.2  # The search starts this far over the route's speed limits, and finds where to lift.
# With few trials, or handling that `DARING` was not chosen for, it starts from the best of these.
DARINGS = (0.9, 1.0, 1.1, DARING)
LOOKS_TICKS = (14.0, 17.0, 20.0, 24.0)

# Bronze is a little slower than keeping to the middle of the road without nitro, which is how a
# newcomer drives. The medals divide the gap from par to there.
NEWCOMER_SLACK = 1.18
SHARES_OF_GAP = {"gold": 0.25, "silver": 0.55, "bronze": 1.0}
LATEST_BRONZE = 0.95  # of the time limit
BISECTIONS = 12

# Quicker than any pilot of `drive`, so no bot's lap is ever a copy of a medal's.
EXPERT = Style(hold_ticks=3, extra_ticks=0, seed=0, look_ticks=20.0, cruise=2.0)


def plan(track: Track) -> dict[str, DrivenLap]:
    """Par, gold, silver and bronze, fastest first. A track always gets the same laps."""
    route = racing_route(track)
    plain = route.copy()
    plain[routes.OFFSET] = plain[routes.BOOST] = 0
    par, newcomer = _par(track, route), follow_route(track, plain, EXPERT)
    latest_ms = LATEST_BRONZE * tick_limit(track.course) * 1000 / TICKS_PER_SECOND
    bronze_ms = min(latest_ms, newcomer.time_ms * NEWCOMER_SLACK) if newcomer else latest_ms

    laps, last = {"par": par}, par
    gap_ms = bronze_ms - par.time_ms
    for medal, share in SHARES_OF_GAP.items():
        target_ms = max(last.time_ms + 1, par.time_ms + share * gap_ms)
        laps[medal] = last = _no_faster_than(track, route, target_ms)
    return laps


def _par(track: Track, route: Floats) -> DrivenLap:
    trials = min(TRIALS, SEARCH_TICKS // steady_ticks(track))
    start = _sped_up(route, DARING), EXPERT
    if track.vehicle or trials < TRIALS:
        styles = [EXPERT._replace(look_ticks=look) for look in LOOKS_TICKS]
        starts = product([_sped_up(route, daring) for daring in DARINGS], styles)
        start = min(starts, key=lambda each: _time_ms(follow_route(track, *each)))
    route, style = start
    par = follow_route(track, improve(track, route, style, trials), style)
    if par is None:
        raise Undrivable(track.id)
    return par


def _sped_up(route: Floats, daring: float) -> Floats:
    faster = route.copy()
    faster[routes.LIMIT] *= daring
    return faster


def _time_ms(lap: DrivenLap | None) -> float:
    return lap.time_ms if lap else inf


def _no_faster_than(track: Track, route: Floats, target_ms: float) -> DrivenLap:
    """The lap nearest above the target, found by bisecting the speed at which the pilot lifts."""
    vehicle = track.vehicle or Vehicle()
    # The corners hold a powerful vehicle far below its top speed, of which `cruise` is a share.
    slow, fast = 0.2 * min(1, vehicle.drag / vehicle.thrust), EXPERT.cruise
    found = []
    for _ in range(BISECTIONS):
        cruise = (slow + fast) / 2
        lap = follow_route(track, route, EXPERT._replace(cruise=cruise))
        if _time_ms(lap) >= target_ms:
            found += [lap] if lap else []
            slow = cruise
        else:
            fast = cruise
    if not found:
        raise Undrivable(track.id)
    return min(found, key=lambda lap: lap.time_ms)
