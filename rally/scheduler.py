"""Runs a lane's jobs from a thread of this process.

Embedded, that is the only way in which jobs run. In a Celery worker it is the fallback: it runs a
job only when no task has come for it in time, because beat or Redis is unavailable.
"""

import time
from collections.abc import Callable
from typing import NoReturn

from leaderboard import jobs
from leaderboard.infra.wakeups import EVENTS
from leaderboard.jobs import Job
from leaderboard.rulesets.lookup import warm_up
from rally import processes


def prepare(lane: str) -> None:
    """Only the lane of modules does without the built-in physics, and the memory that it takes."""
    if lane != "modules":
        warm_up()


def run(lane: str, step: Callable[[Job], bool], slack_s: float = 0) -> NoReturn:
    """Calls `step` for each job that is due, or `slack_s` overdue, until it has no more work."""
    prepare(lane)
    table, woken = [job for job in jobs.JOBS if job.lane == lane], EVENTS[lane]
    busy: list[Job] = []

    def due_in_s(job: Job) -> float:
        return job.last_started + job.every_s + slack_s - time.monotonic()

    while True:
        was_woken = woken.wait(0 if busy else min(map(due_in_s, table)))
        due = [
            job for job in table if job in busy or due_in_s(job) <= 0 or (was_woken and job.on_wake)
        ]
        for job in due:
            job.gather()
        if was_woken:
            woken.clear()  # Before the step: a lap committed during it must cause another.
        busy = [job for job in due if step(job)]
        processes.show_life()
