"""Runs Lua scripts on Redis, and stops trying for a moment when Redis is away."""

import hashlib
import threading
import time
from typing import Any

import redis
import structlog
from django.conf import settings

TIMEOUT_S = 0.5
REST_S = 2

log = structlog.get_logger(__name__)


class RedisAway(Exception):
    """Redis is not configured or did not answer. Every caller has another way."""


class _Link(threading.local):
    """Each thread keeps a connection: a pool's checks cost more than a ranking read does."""

    connection: Any = None

    def ask(self, *command: bytes | str | int) -> Any:
        if self.connection is None:
            pool = redis.ConnectionPool.from_url(
                settings.REDIS_URL,
                protocol=2,
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
            )
            self.connection = pool.make_connection()
        self.connection.send_command(*command)
        return self.connection.read_response()


class Script:
    _link = _Link()
    _rests_until = 0.0

    def __init__(self, source: str) -> None:
        self._source = source
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, keys: list[str], *args: bytes | str | int) -> Any:
        if not settings.REDIS_URL or time.monotonic() < Script._rests_until:
            raise RedisAway
        try:
            try:
                return self._link.ask("EVALSHA", self._sha, len(keys), *keys, *args)
            except (redis.exceptions.NoScriptError, redis.ConnectionError):
                # A restart leaves a dead connection in every thread, and no scripts.
                return self._link.ask("EVAL", self._source, len(keys), *keys, *args)
        except redis.RedisError as error:
            Script._rests_until = time.monotonic() + REST_S
            log.warning("redis is away", error=str(error))
            raise RedisAway from error
