"""What a reply about a lap adds when its track has several laps."""

from collections.abc import Sequence
from typing import TypedDict

from leaderboard.rulesets.interface import Ruleset


class LapTimes(TypedDict, total=False):
    lap_times_ms: list[int]
    best_lap_ms: int | None


def lap_times(ruleset: Ruleset, splits_ms: Sequence[int]) -> LapTimes:
    if ruleset.laps == 1:
        return {}
    times_ms = ruleset.lap_times_ms(splits_ms)
    return {"lap_times_ms": times_ms, "best_lap_ms": min(times_ms, default=None)}
