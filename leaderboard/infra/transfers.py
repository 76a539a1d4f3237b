"""Reads requests' bodies and sends replies, within limits of size, memory and time."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from leaderboard import limits
from leaderboard.refusals import Refusal

Scope = dict[str, Any]
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal("too_large", f"This request's body may have at most {most_bytes:,} bytes.")


class Uploads:
    """Reads each body whole before any thread is given its request."""

    def __init__(self) -> None:
        self._large_bytes = 0  # of the large bodies that are being read

    async def read(self, scope: Scope, receive: Receive, most_bytes: int) -> bytes:
        headers = scope["state"]["headers"]
        declared = int(headers.get("content-length", 0))
        if not declared and "transfer-encoding" not in headers:
            return b""
        check_size(declared, most_bytes)
        clock, body, counted = asyncio.get_running_loop().time, bytearray(), 0
        deadline = clock() + limits.UPLOAD_SECONDS
        try:
            while True:
                async with asyncio.timeout_at(min(deadline, clock() + limits.STALL_SECONDS)):
                    message = await receive()
                if message["type"] == "http.disconnect":
                    raise Refusal("malformed", "The upload broke off.")
                body += message["body"]
                check_size(len(body), most_bytes)
                if not message.get("more_body") or len(body) == declared > 0:
                    return bytes(body)
                if len(body) > limits.LARGE_BODY_BYTES:
                    self._large_bytes += len(body) - counted
                    counted = len(body)
                    self._check_memory()
        except TimeoutError:
            raise Refusal("upload_stalled", "The upload stalled. Send it again.") from None
        finally:
            self._large_bytes -= counted

    def _check_memory(self) -> None:
        if self._large_bytes > limits.LARGE_BODIES_BYTES:
            raise Refusal("unavailable", "Too many large uploads are under way.", retry_after_s=2)


@contextmanager
def reply_with_timeout(scope: Scope, receive: Receive, send: Send) -> Iterator[Send]:
    """Drops the rest of a reply once its client hangs up or stops reading.

    It then sets `scope["state"]["client_left"]`, so that whoever makes the reply can stop.
    """
    state = scope["state"]

    async def watch() -> None:
        await _hang_up(receive)
        state["client_left"] = True

    async def send_in_time(message: Message) -> None:
        try:
            if "client_left" not in state:
                async with asyncio.timeout(limits.STALL_SECONDS):
                    await send(message)
        except Exception:  # If this raised, the thread that makes the reply would wait for ever.
            state["client_left"] = True

    watching = asyncio.create_task(watch())
    try:
        yield send_in_time
    finally:
        watching.cancel()


async def send_stream(chunks: AsyncGenerator[bytes], receive: Receive, send: Send) -> None:
    """Sends the rest of a reply, until that ends or its client hangs up or stops reading.

    Only a write has a time limit. The wait for the next chunk has none.
    """

    async def watch() -> None:
        await _hang_up(receive)
        wanted.reschedule(0)

    with suppress(TimeoutError, OSError):
        async with asyncio.timeout(None) as wanted:
            watching = asyncio.create_task(watch())
            try:
                async for chunk in chunks:
                    async with asyncio.timeout(limits.STALL_SECONDS):
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
                await send({"type": "http.response.body", "body": b""})
            finally:
                watching.cancel()


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
