"""A web process: the application, and the threads that work beside it."""

import os
import sys
from importlib import import_module

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from leaderboard.wakeups import LANES
from rally import pool, processes, uploads


def load() -> WSGIHandler:
    os.environ["DJANGO_SETTINGS_MODULE"] = "rally.settings"
    if settings.REDIS_URL:
        pool.configure()
    django.setup()
    import_module(settings.ROOT_URLCONF)  # Now, rather than during the first request.
    from rally.handler import Handler  # It needs the models, which set-up has only now loaded.

    handler = Handler()
    if sys.platform == "linux":
        processes.start_vital_thread("uploads", uploads.watch, settings.RALLY_WEB_THREADS)
    if settings.REDIS_URL:
        _start_relays()
    else:
        _start_lanes()
    return handler


def _start_relays() -> None:
    from rally import celery  # Only the stack pays for Celery.

    processes.start_vital_thread("pool", pool.tend)
    processes.start_vital_thread("freezes", pool.watch_for_freezes)
    for lane in LANES:
        processes.start_vital_thread(f"{lane} relay", celery.relay, lane)


def _start_lanes() -> None:
    from leaderboard import jobs  # Only a process that replays pays for numba.
    from rally import lanes

    for lane in LANES:
        processes.start_vital_thread(lane, lanes.run, lane, jobs.SWEEP_S[lane])


application = load()
