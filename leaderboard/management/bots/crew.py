"""What the bots of one command share."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx

from leaderboard.management.bots.rehearsal import Rehearsal
from leaderboard.rooms.results import HeatReport
from trackgen.track import Track


@dataclass
class Crew:
    url: str
    http: httpx.AsyncClient
    seeds: random.Random
    say: Callable[[str], None]
    skills: dict[int, float]  # by the id of each bot that is still running
    codes: list[str]  # of the rooms in which they have seats, the latest last
    _rehearsing: asyncio.Lock = field(default_factory=asyncio.Lock)
    _reported: set[tuple[str, int]] = field(default_factory=set)

    async def rehearse(self, track: Track, bot: int) -> Rehearsal:
        """One at a time, so that the bots that are driving keep their pace."""
        async with self._rehearsing:
            seed = self.seeds.getrandbits(63)
            return await asyncio.to_thread(Rehearsal, track, seed, self.skills[bot])

    def move_to(self, code: str) -> None:
        if code not in self.codes:
            self.codes.append(code)
            self.say(f"Following the rematch to {self.url}/rooms/{code}")

    def report(self, code: str, heat: HeatReport) -> None:
        """Each bot hears of a heat's end, and the first to hear says it."""
        if heat.state != "ended" or (code, heat.number) in self._reported:
            return
        self._reported.add((code, heat.number))
        placed = [result for result in heat.results if result.place]
        winner = "".join(
            f" {first.player.name} won in {(first.time_ms or 0) / 1000:.3f} s."
            for first in placed[:1]
        )
        self.say(f"Heat {heat.number}: {len(placed)} of {len(heat.results)} finished.{winner}")
