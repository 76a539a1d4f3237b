"""How far apart a room's players start, behind different delays and with wrong clocks."""

import asyncio
import random
import time
from contextlib import closing, suppress
from functools import partial

from bench.figures import report
from leaderboard.live.messages import HeatStart, Ready, RoomState
from leaderboard.management.bots.clock import ServerClock
from leaderboard.management.bots.connections import RoomSocket

LONGEST_DELAY_S = 0.2  # each way
JITTER_S = 0.02
CLOCK_ERROR_S = 86_400
PATIENCE_S = 60


def measure_starts(port: int, code: str, tokens: list[str]) -> None:
    async def start_all() -> list[float]:
        delays_s = [LONGEST_DELAY_S * n / (len(tokens) - 1) for n in range(len(tokens))]
        async with asyncio.timeout(PATIENCE_S):
            return await asyncio.gather(*map(partial(_start, port, code), tokens, delays_s))

    starts = asyncio.run(start_all())
    note = f"delays of 0 to {1000 * LONGEST_DELAY_S:.0f} ms each way, clocks up to a day wrong"
    spread_ms = 1000 * (max(starts) - min(starts))
    report(f"Spread of {len(tokens)} players' starts", spread_ms, "ms", note, at_most=50)


async def _start(port: int, code: str, token: str, delay_s: float) -> float:
    """The true time at which this player's own clock says to go."""
    error_s = random.uniform(-CLOCK_ERROR_S, CLOCK_ERROR_S)
    clock = ServerClock(lambda: time.time() + error_s)
    relay = await asyncio.start_server(partial(_relay, port, delay_s), "127.0.0.1")
    socket = RoomSocket(f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}", code, token, clock)
    heat: asyncio.Future[HeatStart] = asyncio.Future()
    all_online = asyncio.Event()

    async def listen() -> None:
        async for message in socket.news():
            if isinstance(message, HeatStart):
                heat.set_result(message)
            elif isinstance(message, RoomState) and all(each.online for each in message.players):
                all_online.set()

    listening = asyncio.create_task(listen())
    with closing(relay):
        await all_online.wait()
        await socket.send(Ready())
        starts_at_ms = (await heat).starts_at_ms
        await clock.sleep_until(starts_at_ms)
        listening.cancel()
        # All players wake in one process, where a late turn would bunch them together.
        return time.perf_counter() - clock.seconds_since(starts_at_ms)


async def _relay(
    port: int, delay_s: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer), closing(far_writer), suppress(asyncio.CancelledError):
        await asyncio.gather(
            _pass_on(reader, far_writer, delay_s), _pass_on(far_reader, writer, delay_s)
        )


async def _pass_on(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay_s: float
) -> None:
    loop, due = asyncio.get_running_loop(), 0.0
    while data := await reader.read(1 << 16):
        # Jitter never changes the order of bytes.
        due = max(due + 1e-6, loop.time() + delay_s + random.uniform(0, JITTER_S))
        loop.call_at(due, writer.write, data)
