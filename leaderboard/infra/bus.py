"""Carries messages to web processes: by Redis pub/sub on the stack, and in memory when embedded.

A message may be lost, so every listener must also be able to find its news in SQL.
"""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NoReturn

import redis
import structlog
from django.conf import settings

from leaderboard.infra import redis_client

# A frozen or replaced server says nothing, so a silent subscription is made afresh.
RESUBSCRIBE_AFTER_S = 10
RETRY_S = 0.5

Listener = Callable[[bytes], object]

log = structlog.get_logger(__name__)


class Channel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._listeners: list[Listener] = []

    def publish(self, message: bytes) -> None:
        if not settings.REDIS_URL:
            self._deliver(message)
            return
        with suppress(redis_client.RedisUnavailable), redis_client.connected() as client:
            client.publish(self._name_on(client), message)

    def subscribe(self, listener: Listener) -> None:
        """The listener is called on another thread, and must not block."""
        self._listeners.append(listener)
        if settings.REDIS_URL and len(self._listeners) == 1:
            threading.Thread(target=self._listen, name=self._name, daemon=True).start()

    def _listen(self) -> NoReturn:
        while True:
            try:
                with redis_client.connected() as client, closing(client.pubsub()) as subscription:
                    subscription.subscribe(self._name_on(client))
                    while message := subscription.get_message(timeout=RESUBSCRIBE_AFTER_S):
                        if message["type"] == "message":
                            self._deliver(message["data"])
            except redis_client.RedisUnavailable:
                time.sleep(RETRY_S)

    def _deliver(self, message: bytes) -> None:
        for listener in self._listeners:
            try:
                listener(message)
            except Exception:
                log.exception("a message could not be delivered", channel=self._name)

    def _name_on(self, client: redis.Redis) -> str:
        """Channels are shared by all of a server's databases, which may be other games'."""
        return f"rally:{client.get_connection_kwargs().get('db', 0)}:{self._name}"
