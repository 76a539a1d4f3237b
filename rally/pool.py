"""The PostgreSQL pool of a web process: quick to refuse while it is away, quick to recover."""

import socket
import time
from contextlib import closing, suppress
from multiprocessing.connection import wait
from typing import Any, NoReturn
from weakref import WeakSet

import psycopg
import structlog
from django.conf import settings
from django.db import connection

USUAL_WAIT_S = 2.0
AWAY_WAIT_S = 0.02
CHECK_EVERY_S = 0.5
FROZEN_AFTER_S = 3

log = structlog.get_logger(__name__)


class Pooled(psycopg.Connection[Any]):
    """A connection that can be found again while a request is using it."""

    instances: WeakSet["Pooled"] = WeakSet()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.instances.add(self)

    def sever(self) -> None:
        with (
            suppress(OSError, psycopg.Error),
            socket.fromfd(self.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate,
        ):
            duplicate.shutdown(socket.SHUT_RDWR)


def configure() -> None:
    database: dict[str, Any] = settings.DATABASES["default"]
    database["CONN_MAX_AGE"] = 0
    database["OPTIONS"]["pool"] = {
        "connection_class": Pooled,
        "min_size": 2,
        # Requests wait for one another to share a commit, so none may wait for a connection too.
        "max_size": settings.RALLY_WEB_THREADS + 1,
        # The pool sheds one spare connection in this time. Each holds buffers and plans, and they
        # are used in turn, so a few serve faster than many.
        "max_idle": 1,
        "timeout": USUAL_WAIT_S,
        # Starting afresh on demand beats the pool's own backoff, which doubles without limit.
        "reconnect_timeout": 1,
    }


def tend() -> NoReturn:
    """Drops dead connections in the background, so that no request pays for a check."""
    pool = connection.pool  # type: ignore[attr-defined]
    pool.open()
    while True:
        time.sleep(CHECK_EVERY_S)
        pool.check()
        try:
            with pool.connection(timeout=1):
                wait_s = USUAL_WAIT_S
        except psycopg.Error:
            wait_s = AWAY_WAIT_S
        if wait_s != pool.timeout:
            log.warning("postgres is away" if wait_s == AWAY_WAIT_S else "postgres is back")
            pool.timeout = wait_s


def watch_for_freezes() -> NoReturn:
    """A frozen server keeps its connections open, and would hold every request that has one."""
    while True:
        with suppress(psycopg.Error):  # A server that is down closes its connections itself.
            _wait_for_silence()
            log.warning("postgres is frozen")
            for pooled in Pooled.instances.copy():
                pooled.sever()
        time.sleep(CHECK_EVERY_S)


def _wait_for_silence() -> None:
    with (
        suppress(psycopg.errors.ConnectionTimeout),
        closing(psycopg.connect(**connection.get_connection_params())) as probe,
    ):
        while True:
            probe.pgconn.send_query(b"")  # An empty query waits for no lock and no disk.
            if not wait([probe.fileno()], FROZEN_AFTER_S):
                return
            while probe.pgconn.get_result():
                pass
            time.sleep(CHECK_EVERY_S)
