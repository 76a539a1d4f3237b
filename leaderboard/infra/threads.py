"""Runs blocking work for async views, so that the event loop never waits for SQL or Redis."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, copy_context
from functools import partial
from typing import Generic, TypeVar, TypeVarTuple

from django.db import close_old_connections

from leaderboard.infra import sql

T = TypeVar("T")
R = TypeVar("R")
Arguments = TypeVarTuple("Arguments")

POOL_THREADS = 4
LARGE_GROUP = 5

_pool = ThreadPoolExecutor(POOL_THREADS, "async views")


async def in_thread(
    work: Callable[[*Arguments], R], *arguments: *Arguments, pool: ThreadPoolExecutor = _pool
) -> R:
    def run() -> R:
        close_old_connections()  # Django does the same as each request starts.
        return sql.retry_deadlocks(partial(work, *arguments))

    return await asyncio.get_running_loop().run_in_executor(pool, copy_context().run, run)


class GroupCommit(Generic[T, R]):
    """Lets concurrent requests share one call of `handle`, and so one round trip or one commit.

    A request that comes alone is handled at once. Those that arrive during a call form the next
    group. An exception, raised or in the results, is raised in each request that it concerns.

    After a large group, it waits `gather_s` so that the next is large too.
    """

    def __init__(
        self, handle: Callable[[list[T]], Sequence[R | Exception]], gather_s: float = 0
    ) -> None:
        self._handle, self._gather_s = handle, gather_s
        self.thread = ThreadPoolExecutor(1, handle.__name__)
        self._waiting: dict[asyncio.Future[R], T] = {}
        self._task: asyncio.Task[None] | None = None

    def __call__(self, item: T) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[R] = loop.create_future()
        self._waiting[future] = item
        if self._task is None:
            self._task = loop.create_task(self._serve(), context=Context())
        return future

    async def _serve(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, {}
            try:
                outcomes = await in_thread(self._handle, list(group.values()), pool=self.thread)
            except Exception as error:
                outcomes = [error] * len(group)
            for future, outcome in zip(group, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
            if self._gather_s and len(group) >= LARGE_GROUP:
                await asyncio.sleep(self._gather_s)
        self._task = None
