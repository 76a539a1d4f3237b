"""A bot's requests and socket. Both outlast a server that is restarting or busy."""

import asyncio
import random
from collections.abc import AsyncGenerator, Iterator
from contextlib import suppress
from typing import TypeVar, get_args

import httpx
import msgspec
from django.core.management import CommandError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus

from leaderboard.live.messages import HeatStart, Hello, Ping, Pong, Results, RoomState
from leaderboard.management.bots.clock import ServerClock
from leaderboard.management.remote import read_reply, retry_after_s

T = TypeVar("T")

FIRST_WAIT_S, LONGEST_WAIT_S = 0.1, 2
PINGS = 5
FINAL_CLOSE_CODES = {4400, 4401, 4403, 4404, 4413}

News = RoomState | HeatStart | Results
_SHAPES = {shape.__struct_config__.tag: shape for shape in (*get_args(News), Ping, Pong)}


class _Envelope(msgspec.Struct):
    type: str


def _backoff() -> Iterator[float]:
    """Chance spreads out the bots that all lost the server at one moment."""
    wait_s = FIRST_WAIT_S
    while True:
        yield random.uniform(wait_s / 2, wait_s)
        wait_s = min(2 * wait_s, LONGEST_WAIT_S)


class Requests:
    """One player's requests, each repeated until the server takes it or refuses it for good."""

    def __init__(self, http: httpx.AsyncClient, url: str, token: str) -> None:
        self._http, self._url = http, url
        self._headers = {"Authorization": f"Bearer {token}"}

    async def ask(self, method: str, path: str, shape: type[T], body: object = None) -> T:
        url, waits = f"{self._url}/api/v1/{path}", _backoff()
        content, headers = None if body is None else msgspec.json.encode(body), self._headers
        while True:
            asked_s = None
            with suppress(httpx.TransportError):
                reply = await self._http.request(method, url, content=content, headers=headers)
                asked_s = retry_after_s(reply) if reply.is_error else None
                if not (asked_s or reply.is_server_error):
                    return read_reply(self._url, reply, shape)
            await asyncio.sleep(asked_s or next(waits))


class RoomSocket:
    """One player's socket to a room. It answers pings, and sets `clock` by pings of its own."""

    def __init__(self, url: str, code: str, token: str, clock: ServerClock) -> None:
        self._url = f"ws{url.removeprefix('http')}/api/v1/rooms/{code}/live"
        self._token, self._clock = token, clock
        self._socket: ClientConnection | None = None

    async def send(self, message: msgspec.Struct) -> None:
        """While the socket is down, the message is dropped."""
        if self._socket:
            with suppress(ConnectionClosed):
                await self._socket.send(msgspec.json.encode(message), text=True)

    async def news(self) -> AsyncGenerator[News]:
        """Connects again whenever it must. Raises `CommandError` if that would be of no use."""
        waits = _backoff()
        while True:
            try:
                async with connect(self._url, compression=None, close_timeout=1) as socket:
                    self._socket, pings_left = socket, PINGS
                    await self.send(Hello(self._token, heartbeat=True))
                    await self._ping()
                    while True:
                        match message := _decode(await socket.recv(decode=False)):
                            case Ping():
                                await self.send(Pong(message.t))
                            case Pong():
                                waits = _backoff()
                                self._clock.hear_pong(float(bytes(message.t)), message.now_ms or 0)
                                if pings_left := pings_left - 1:
                                    await self._ping()
                            case None:
                                pass
                            case _:
                                yield message
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code in FINAL_CLOSE_CODES:
                    reason = closed.rcvd.reason
                    raise CommandError(f"The server closed its socket ({reason}).") from None
            except (OSError, InvalidHandshake) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                    hint = "A proxy in front of Rally must pass WebSockets on."
                    raise CommandError(f"Cannot open {self._url}: {error}. {hint}") from None
            await asyncio.sleep(next(waits))

    async def _ping(self) -> None:
        await self.send(Ping(msgspec.Raw(repr(self._clock.own_s()))))


def _decode(text: bytes) -> News | Ping | Pong | None:
    """None for what a bot has no use for, such as the others' poses."""
    shape = _SHAPES.get(msgspec.json.decode(text, type=_Envelope).type)
    return msgspec.json.decode(text, type=shape) if shape else None
