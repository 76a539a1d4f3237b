"""One process of `rally worker`. Each lane has its own, so that planning never delays a verdict."""

import os

from leaderboard import jobs
from rally import celery, lanes, processes

# When neither beat nor Redis speaks for this many sweeps, the worker looks for itself.
MISSED_SWEEPS = 2
# Planning and flagging take what CPU is left over from requests and verdicts.
NICENESS = {"fast": 0, "slow": 12}


def work(lane: str) -> None:
    os.nice(NICENESS[lane])
    processes.start_vital_thread(lane, lanes.run, lane, jobs.SWEEP_S[lane] * MISSED_SWEEPS)
    celery.consume(lane)
