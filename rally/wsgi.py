"""A web process: the application, and the threads that work beside it."""

import os
from importlib import import_module

import django
from django.conf import settings

from leaderboard.wakeups import EVENTS
from rally import pool, processes
from rally.handler import Handler


def load() -> Handler:
    os.environ["DJANGO_SETTINGS_MODULE"] = "rally.settings"
    if settings.REDIS_URL:
        pool.configure()
    django.setup()
    import_module(settings.ROOT_URLCONF)  # Now, rather than during the first request.
    handler = Handler()
    if settings.REDIS_URL:
        _start_relays()
    else:
        _start_lanes()
    return handler


def _start_relays() -> None:
    from rally import celery  # Only the stack pays for Celery.

    processes.start_vital_thread("pool", pool.tend)
    for lane in EVENTS:
        processes.start_vital_thread(f"{lane} relay", celery.relay, lane)


def _start_lanes() -> None:
    from leaderboard import jobs  # Only a process that replays pays for numba.
    from rally import lanes

    for lane in jobs.LANES:
        processes.start_vital_thread(lane, lanes.run, lane, jobs.SWEEP_S[lane])


application = load()
