"""Runs Lua scripts on Redis, and stops trying for a moment when Redis is away.

A process has one connection, and the scripts of concurrent requests travel on it together. A
pool's checks, and a round trip for each, cost more than all the rest of a ranking read.
"""

import hashlib
import time
from functools import cached_property
from typing import Any

import hiredis
import redis
import structlog
from django.conf import settings

from leaderboard.sharing import Shared

TIMEOUT_S = 0.5
REST_S = 2

log = structlog.get_logger(__name__)


class RedisAway(Exception):
    """Redis is not configured or did not answer. Every caller has another way."""


class _Link:
    def __init__(self) -> None:
        self._send: Shared[bytes, Any] = Shared(self._exchange)
        self._rests_until = 0.0

    def ask(self, *command: Any) -> Any:
        return self._send(hiredis.pack_command(command))

    @cached_property
    def _connection(self) -> Any:
        return redis.ConnectionPool.from_url(
            settings.REDIS_URL,
            protocol=2,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
        ).make_connection()

    def _exchange(self, commands: list[bytes]) -> list[Any]:
        if time.monotonic() < self._rests_until:
            raise RedisAway
        try:
            try:
                return self._replies(commands)
            except redis.ConnectionError:
                return self._replies(commands)  # A restart or an idle spell had closed it.
        except redis.RedisError as error:
            self.rest(error)
            raise RedisAway from error

    def _replies(self, commands: list[bytes]) -> list[Any]:
        self._connection.send_packed_command([b"".join(commands)], check_health=False)
        try:
            return [self._reply() for _ in commands]
        except BaseException:
            self._connection.disconnect()  # Or the next caller would read these replies.
            raise

    def _reply(self) -> Any:
        try:
            return self._connection.read_response()
        except redis.ResponseError as error:
            return error

    def rest(self, error: Exception) -> None:
        self._rests_until = time.monotonic() + REST_S
        log.warning("redis is away", error=str(error))


_link = _Link()


class Script:
    def __init__(self, source: str) -> None:
        self._source = source
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, keys: list[str], *args: bytes | str | int) -> Any:
        if not settings.REDIS_URL:
            raise RedisAway
        rest = (len(keys), *keys, *args)
        try:
            try:
                return _link.ask("EVALSHA", self._sha, *rest)
            except redis.exceptions.NoScriptError:
                return _link.ask("EVAL", self._source, *rest)
        except redis.ResponseError as error:  # Out of memory, say, or a replica that is read-only.
            _link.rest(error)
            raise RedisAway from error
