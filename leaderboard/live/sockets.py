"""One client's socket: its rate, its heartbeat and its end."""

import asyncio
import secrets
import time
from contextlib import suppress

from msgspec import Raw

from leaderboard import limits
from leaderboard.infra.transfers import Message, Send
from leaderboard.live.messages import Error, Ping, encode
from leaderboard.live.outbox import Outbox
from leaderboard.refusals import Refusal
from leaderboard.rooms.presence import Visitor

PING_EVERY_S = 10
# The kernel would buffer minutes of frames for a slow link, so a late pong also holds them back.
BEHIND_AFTER_S = 2
CLOSING_S = 2
# Closing with unread messages resets the connection. A client that is still writing then fails
# before it has read the reason.
FLOOD_LINGER_S = 1
SERVICE_RESTART, PRIVATE_CLOSE_CODES = 1012, 4000


class Socket:
    """Use it only on the event loop. `ended` gives the refusal, or None if the client left."""

    def __init__(self, send: Send) -> None:
        self.visitor = Visitor(secrets.randbits(63), None, None)
        self.ended: asyncio.Future[Refusal | None] = asyncio.get_running_loop().create_future()
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.answers_pings = False
        self._outbox = Outbox(send)
        self._heard_at = self._pinged_at = time.monotonic()
        self._credit = float(limits.MESSAGE_BURST)
        self._unanswered_since: float | None = None
        self._is_behind = False

    def end(self, refusal: Refusal | None) -> None:
        if not self.ended.done():
            self.ended.set_result(refusal)

    def send(self, message: Message) -> None:
        if len(self._outbox) >= limits.UNREAD_MESSAGES:
            self.end(Refusal("timed_out", "You have stopped reading this socket."))
        elif not self.ended.done():
            self._outbox.put(message)

    def send_frame(self, frame: Message) -> None:
        if not self._is_behind:
            self._outbox.offer(frame)

    def count_messages(self, count: int) -> None:
        """A token bucket."""
        now = time.monotonic()
        earned = (now - self._heard_at) * limits.MESSAGES_PER_SECOND
        self._credit = min(self._credit + earned, limits.MESSAGE_BURST) - count
        self._heard_at = now
        if self._credit < 0:
            detail = f"Too many messages: the limit is {limits.MESSAGES_PER_SECOND} a second."
            raise Refusal("rate_limited", detail)

    def hear_pong(self) -> None:
        self._unanswered_since, self._is_behind = None, False

    def keep_alive(self, now: float) -> None:
        """Call it about once a second, with the monotonic time."""
        if self.answers_pings and now - self._heard_at > limits.SILENT_SECONDS:
            self.end(Refusal("timed_out", "You have stopped answering pings."))
        if self.answers_pings and self._unanswered_since:
            self._is_behind = now - self._unanswered_since > BEHIND_AFTER_S
        if now - self._pinged_at >= PING_EVERY_S:
            self._pinged_at, self._unanswered_since = now, self._unanswered_since or now
            self.send(encode(Ping(Raw(b"%d" % (time.time() * 1000)))))

    async def close(self) -> None:
        """Tells the client why the socket has ended, unless it takes too long to listen."""
        last = []
        if refusal := self.ended.result():
            is_restart = refusal.code == "restarting"
            code = SERVICE_RESTART if is_restart else PRIVATE_CLOSE_CODES + refusal.status
            closing = {"type": "websocket.close", "code": code, "reason": refusal.code}
            last = [closing]
            self._outbox.put(encode(Error(refusal.code, refusal.detail)))
            await asyncio.sleep(FLOOD_LINGER_S if self._credit < 0 else 0)
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_S):
                await self._outbox.finish(*last)
        self.closed.set_result(None)
