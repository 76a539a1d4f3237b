"""The server's clock, as a client works it out from pings."""

import asyncio
import math
import time
from collections.abc import Callable


class ServerClock:
    """`own_s` is any steady clock, whatever time of day it shows."""

    def __init__(self, own_s: Callable[[], float] = time.monotonic) -> None:
        self.own_s = own_s
        self.is_set = asyncio.Event()
        self._offset_s, self._round_trip_s = 0.0, math.inf

    def hear_pong(self, sent_s: float, server_ms: float) -> None:
        """The shortest round trip leaves the least doubt about when the server answered."""
        round_trip_s = self.own_s() - sent_s
        if round_trip_s < self._round_trip_s:
            self._round_trip_s = round_trip_s
            self._offset_s = server_ms / 1000 - (sent_s + round_trip_s / 2)
        self.is_set.set()

    def seconds_since(self, server_ms: float) -> float:
        return self.own_s() + self._offset_s - server_ms / 1000

    async def sleep_until(self, server_ms: float) -> None:
        await self.is_set.wait()
        while (since_s := self.seconds_since(server_ms)) < 0:
            await asyncio.sleep(min(-since_s, 1))  # A later pong may correct the clock.
