"""The PostgreSQL pool of a web process: quick to refuse while it is away, quick to recover."""

import time
from typing import Any, NoReturn

import psycopg
import structlog
from django.conf import settings
from django.db import connection

USUAL_WAIT_S = 2.0
AWAY_WAIT_S = 0.02
CHECK_EVERY_S = 0.5

log = structlog.get_logger(__name__)


def configure() -> None:
    database: dict[str, Any] = settings.DATABASES["default"]
    database["CONN_MAX_AGE"] = 0
    database["OPTIONS"]["pool"] = {
        "min_size": 2,
        # Requests wait for one another to share a commit, so none may wait for a connection too.
        "max_size": settings.RALLY_WEB_THREADS + 1,
        "max_idle": 10,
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
