"""One process of `rally worker`. Each lane has its own, so that planning never delays a verdict."""

import os

from django.conf import settings

from leaderboard import jobs
from rally import celery, lanes, processes

# When neither beat nor Redis speaks for this many sweeps, the worker looks for itself.
MISSED_SWEEPS = 2


def work(lane: str) -> None:
    if lane == "slow":
        # Planning and flagging take what CPU is left over from requests and verdicts.
        os.nice(settings.RALLY_SLOW_LANE_NICENESS)
    processes.start_vital_thread(lane, lanes.run, lane, jobs.SWEEP_S[lane] * MISSED_SWEEPS)
    celery.consume(lane)
