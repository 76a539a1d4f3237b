"""Sends one socket's messages in order, and never makes the caller wait."""

import asyncio
from collections import deque

from leaderboard.infra.transfers import Message, Send


class Outbox:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._queue: deque[Message] = deque()
        self._frame: Message | None = None
        self._sending: asyncio.Future[None] | None = None
        self._draining: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._queue)

    def put(self, message: Message) -> None:
        if not self._send_at_once(message):
            self._queue.append(message)
            self._drain_soon()

    def offer(self, frame: Message) -> None:
        """For a frame that a newer one replaces, if the reader is slow."""
        if not self._send_at_once(frame):
            self._frame = frame
            self._drain_soon()

    def _send_at_once(self, message: Message) -> bool:
        """Usually the last send is over, and nothing need wake to learn when this one is."""
        if self._draining or (self._sending and not self._sending.done()):
            return False
        self._sending = asyncio.ensure_future(self._send(message))
        return True

    async def finish(self, *last: Message) -> None:
        """Waits until these have been sent, after all that is queued."""
        self._frame = None
        self._queue.extend(last)
        await self._drain_soon()

    def _drain_soon(self) -> asyncio.Task[None]:
        self._draining = self._draining or asyncio.create_task(self._drain())
        return self._draining

    async def _drain(self) -> None:
        if self._sending and not self._sending.done():
            await self._sending
        while self._queue or self._frame:
            if self._queue:
                await self._send(self._queue.popleft())
            elif frame := self._frame:
                self._frame = None
                await self._send(frame)
        self._draining = None
