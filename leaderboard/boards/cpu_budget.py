"""Charges an address for the costly work that its requests set off."""

import math
from datetime import datetime
from typing import NamedTuple

from leaderboard import limits
from leaderboard.infra import throttle
from leaderboard.infra.caches import Cache
from leaderboard.models.files import stored_ruleset
from leaderboard.rulesets.interface import Ruleset
from trackgen.generate import track_of
from trackgen.spec import Spec
from trackgen.track import AnyTrack

# `generate` has a cache too, but cannot say beforehand whether a call will be free.
_paid_for: Cache[AnyTrack] = Cache(64)


class CpuBudget(NamedTuple):
    """Each method refuses an address that is past its rate, before any work is done."""

    address: str
    now: datetime

    def track(self, spec: Spec) -> AnyTrack:
        track = _paid_for.get(spec)
        if track is None:
            throttle.spend(limits.COLD_TRACKS, self.address, self.now)
            track = _paid_for.put(spec, track_of(spec))
        return track

    def ruleset(self, spec: Spec) -> Ruleset:
        """For judging or tracing a lap, which needs the track."""
        self.track(spec)
        return stored_ruleset(spec)

    def replay(self, rate: limits.Rate, driven_ms: float) -> None:
        """An interpreted replay costs by its length: a single run can hold the whole time limit."""
        throttle.spend(rate, self.address, self.now, cost=math.ceil(driven_ms / 1000))
