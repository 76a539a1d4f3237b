"""A web process: the ASGI application, and the threads that work beside it."""

import asyncio
import os

import django
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "rally.settings"
django.setup()

from leaderboard.infra.transfers import Receive, Scope, Send  # noqa: E402
from leaderboard.infra.wakeups import LANES  # noqa: E402
from leaderboard.jobs import Job  # noqa: E402
from leaderboard.laps.waiting import waiters  # noqa: E402
from leaderboard.live.background import in_background  # noqa: E402
from leaderboard.live.hub import hub  # noqa: E402
from leaderboard.rankings.streams import streams  # noqa: E402
from rally import processes, scheduler, server  # noqa: E402
from rally.middleware import RequestContextMiddleware  # noqa: E402
from rally.router import Router  # noqa: E402

_serve = RequestContextMiddleware(Router())


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] != "lifespan":
        await _serve(scope, receive, send)
        return
    await receive()
    _start()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})


def _start() -> None:
    loop = asyncio.get_running_loop()
    waiters.listen(loop)
    loop.add_signal_handler(server.STOPPING, lambda: in_background(_end_long_requests()))
    if not settings.REDIS_URL:
        for lane in LANES:
            processes.start_vital_thread(lane, scheduler.run, lane, Job.step)
        return
    from leaderboard.infra.postgresql.base import watch_for_freezes
    from rally import celery  # Only the stack pays for Celery.

    processes.start_vital_thread("freezes", watch_for_freezes)
    for lane in LANES:
        processes.start_vital_thread(f"{lane} relay", celery.relay, lane)


async def _end_long_requests() -> None:
    waiters.close()
    streams.close()
    await hub.close()
    server.say_ready_to_stop()
