"""Passes poses to the other web processes, in one message for all of this one's rooms."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec
from django.conf import settings

from leaderboard.infra.bus import Channel
from leaderboard.live.messages import PoseRow

# A pose also waits up to a frame's 100 ms where it arrives, so it cannot wait for one here too.
EVERY_S = 0.02

_by_room = msgspec.msgpack.Decoder(dict[int, msgspec.Raw])


class Relay:
    """Use it only on the event loop. Embedded there is no other process, and it does nothing."""

    def __init__(self) -> None:
        self._channel, self._sender = Channel("poses"), secrets.token_bytes(8)
        self._thread = ThreadPoolExecutor(1, "poses")
        self._outgoing = defaultdict[int, dict[int, PoseRow]](dict)
        self._task: asyncio.Task[None] | None = None
        self._is_needed = bool(settings.REDIS_URL)

    def subscribe(self, listener: Callable[[dict[int, msgspec.Raw]], object]) -> None:
        """It gets each room's poses undecoded, so that the rooms of others cost it little."""

        def hear(message: bytes) -> None:
            if not message.startswith(self._sender):
                listener(_by_room.decode(message[len(self._sender) :]))

        self._channel.subscribe(hear)

    def forward(self, room_pk: int, pose: PoseRow) -> None:
        if self._is_needed:
            self._outgoing[room_pk][pose[0]] = pose
            self._task = self._task or asyncio.create_task(self._publish())

    async def _publish(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._outgoing:
                message = self._sender + msgspec.msgpack.encode(self._outgoing)
                self._outgoing.clear()
                publishing = loop.run_in_executor(self._thread, self._channel.publish, message)
                await asyncio.sleep(EVERY_S)
                await publishing
        finally:
            self._task = None


def poses_in(raw: msgspec.Raw) -> dict[int, PoseRow]:
    """By player."""
    poses: dict[int, PoseRow] = msgspec.msgpack.decode(raw)
    return poses
