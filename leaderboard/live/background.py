"""Work on the event loop that nobody waits for."""

import asyncio
from collections.abc import Awaitable
from contextvars import Context

import structlog

from leaderboard.infra import sql

log = structlog.get_logger(__name__)

tasks: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.


def in_background(work: Awaitable[object]) -> None:
    task = asyncio.create_task(logging_failure(work), context=Context())
    tasks.add(task)
    task.add_done_callback(tasks.discard)


async def logging_failure(work: Awaitable[object]) -> None:
    """An outage passes in silence: requests and jobs report it, and polling makes up for it."""
    try:
        await work
    except Exception as error:
        if not sql.is_unavailable(error):
            log.exception("a live room's work failed")
