"""Carries messages to web processes: by Redis pub/sub on the stack, and in memory when embedded.

A message may be lost, so every listener must also be able to find its news in SQL.
"""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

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
        self._thread: threading.Thread | None = None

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
            self._thread = threading.Thread(target=self._listen, name=self._name, daemon=True)
            self._thread.start()

    def unsubscribe(self, listener: Listener) -> None:
        """Once the last has gone, this process stops taking the channel's messages from Redis."""
        self._listeners = [each for each in self._listeners if each != listener]
        if not self._listeners:
            self._thread = None

    def _listen(self) -> None:
        me = threading.current_thread()
        while self._thread is me:
            try:
                with redis_client.connected() as client, closing(client.pubsub()) as subscription:
                    subscription.subscribe(self._name_on(client))
                    while message := subscription.get_message(timeout=RESUBSCRIBE_AFTER_S):
                        if self._thread is not me:
                            return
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
