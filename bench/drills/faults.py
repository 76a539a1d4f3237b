"""Each fault, as a context in which the service is unavailable. Leaving it ends the fault."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

import redis

from bench.drills import record
from bench.drills.ledger import Broken
from scripts.services import Service
from scripts.throwaway import Embedded, Stack

CATCH_WITHIN_S = 60

_CLAIMS = "SELECT first_lap_id FROM claim"
_IDLE_WITH_THE_RANKINGS_LOCK = """
    SELECT pid, xact_start FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objid = 2 AND granted AND state = 'idle in transaction'
"""


@dataclass(frozen=True)
class Fault:
    """`meanwhile` is what players must find while it lasts.

    With "settled", they find every lap judged and ranked though the fault is not over.
    """

    name: str
    during: Callable[[Any], AbstractContextManager[object]]
    meanwhile: Literal["no answer", "served", "writes refused", "settled"]
    holds_requests: bool = False  # One that waits through it must then get its verdict.


def _freeze_holding(server: Embedded, service: Service, holdings: str) -> None:
    """Freezes a service again and again, until it is caught with what `holdings` selects."""
    deadline = time.monotonic() + CATCH_WITHIN_S
    while time.monotonic() < deadline:
        service.freeze()
        with suppress(*record.UNAVAILABLE):
            if held := record.query(server, holdings):
                time.sleep(0.2)  # Its last statement may have been a commit.
                if set(held) & set(record.query(server, holdings)):
                    return
        service.thaw()
        time.sleep(random.uniform(0, 0.05))
    raise Broken(f"{service.log.stem} was never caught with {holdings}")


@contextmanager
def down(service: Service, end: Callable[[Service], object] = Service.kill) -> Iterator[None]:
    end(service)
    try:
        yield
    finally:
        service.start()


@contextmanager
def _frozen(service: Service) -> Iterator[None]:
    service.freeze()
    try:
        yield
    finally:
        service.thaw()


def _killed_in_mid_batch(server: Embedded, service: Service) -> AbstractContextManager[None]:
    _freeze_holding(server, service, _CLAIMS)
    return down(service)


@contextmanager
def _flushed(stack: Stack) -> Iterator[None]:
    stack.flush_redis()
    yield


@contextmanager
def _back_from_an_old_snapshot(stack: Stack) -> Iterator[None]:
    with redis.Redis.from_url(stack.env["REDIS_URL"]) as client:
        client.save()
    time.sleep(0.5)
    with down(stack.redis):
        yield
    (stack.folder / "dump.rdb").unlink()


@contextmanager
def _frozen_with_the_lock(stack: Stack) -> Iterator[None]:
    second = stack.add_worker("second")
    second.start()
    try:
        _freeze_holding(stack, stack.worker, _IDLE_WITH_THE_RANKINGS_LOCK)
        yield
    finally:
        stack.worker.thaw()
        second.stop()


WEB_KILLED = Fault("web server killed", lambda s: down(s.web), "no answer")
WORKER_KILLED = Fault(
    "worker killed in mid-batch", lambda s: _killed_in_mid_batch(s, s.worker), "served"
)
BEAT_KILLED = Fault("beat killed", lambda s: down(s.beat), "settled")
REDIS_FROZEN = Fault("Redis frozen", lambda s: _frozen(s.redis), "served")
POSTGRES_RESTARTED = Fault(
    "PostgreSQL restarted", lambda s: down(s.postgres, Service.stop), "writes refused"
)

ON_STACK = [
    WEB_KILLED,
    WORKER_KILLED,
    Fault("worker killed while requests wait", lambda s: down(s.worker), "served", True),
    Fault("worker frozen with the rankings lock", _frozen_with_the_lock, "settled"),
    BEAT_KILLED,
    Fault("Redis restarted", lambda s: down(s.redis, Service.stop), "settled"),
    Fault("Redis back from an old snapshot", _back_from_an_old_snapshot, "served"),
    REDIS_FROZEN,
    Fault("Redis flushed", _flushed, "served"),
    POSTGRES_RESTARTED,
    Fault("PostgreSQL killed", lambda s: down(s.postgres), "writes refused"),
    Fault("PostgreSQL frozen", lambda s: _frozen(s.postgres), "writes refused"),
]
EMBEDDED = [
    Fault("embedded server killed", WEB_KILLED.during, "no answer"),
    Fault(
        "embedded server killed in mid-batch", lambda s: _killed_in_mid_batch(s, s.web), "no answer"
    ),
]
