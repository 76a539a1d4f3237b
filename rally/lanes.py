"""Runs one lane of the job table. The embedded server and Celery workers share this loop."""

import threading
import time
from typing import NoReturn

from django.conf import settings
from django.db import connection
from django.utils import timezone

from leaderboard import jobs
from leaderboard.wakeups import ALERT_UNTIL, EVENTS
from rally import processes

# The least time from one pass to the next, so that laps gather into batches.
PACE_S = {"fast": 0.1, "slow": 0.25}


def run(lane: str, sweep_s: float) -> NoReturn:
    """Makes a pass when the lane is woken, steadily while it is alert, and every `sweep_s`."""
    jobs.warm_up()
    processes.settle_heap()
    if settings.REDIS_URL:
        print(f"The {lane} lane is running.", flush=True)
    woken, behind = EVENTS[lane], threading.Event()
    if settings.REDIS_URL and lane == "fast":
        processes.start_vital_thread("overflow", _help_out, lane, behind)
    while True:
        woken.clear()  # Before the pass: a lap committed during it must cause another.
        started = time.monotonic()
        more = jobs.run_lane(lane, timezone.now())
        _drop_broken_connection()
        processes.show_life()
        if more:
            behind.set()
        else:
            time.sleep(max(0, started + PACE_S[lane] - time.monotonic()))
            if started >= ALERT_UNTIL[lane]:  # So one pass begins after the alert has ended.
                woken.wait(sweep_s)


def _help_out(lane: str, behind: threading.Event) -> NoReturn:
    """While there is a backlog, replays one batch as the database commits another."""
    while True:
        behind.wait()
        while jobs.run_lane(lane, timezone.now()):
            _drop_broken_connection()
        behind.clear()
        connection.close()


def _drop_broken_connection() -> None:
    connection.close_if_unusable_or_obsolete()
    # Django misses the failure of a statement that was sent straight through psycopg.
    if getattr(connection.connection, "closed", False):
        connection.close()
