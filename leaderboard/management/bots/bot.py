"""One bot in a live room: it readies up, drives each heat in real time, and follows rematches."""

import asyncio
from contextlib import aclosing

from django.core.management import CommandError
from msgspec import Raw

from leaderboard import limits
from leaderboard.api.views.players import SignedIn
from leaderboard.live.messages import HeatStart, Ready, Results, Retire, RoomState
from leaderboard.management.arguments import track_for_bots
from leaderboard.management.bots.clock import ServerClock
from leaderboard.management.bots.connections import Requests, RoomSocket
from leaderboard.management.bots.crew import Crew
from leaderboard.management.bots.rehearsal import Rehearsal
from leaderboard.rooms.shapes import RoomReport
from trackgen.track import Track

POSE_EVERY_MS = 100
LOOK_EVERY_S = 0.1
READY_AGAIN_AFTER_S = 1
REMATCH_WAIT_S = 600


async def run_bot(crew: Crew, player: SignedIn) -> None:
    """Ends once its room has closed with no rematch. Raises `CommandError` if it is turned out."""
    code: str | None = crew.codes[0]
    try:
        while code:
            crew.move_to(code)
            code = await Stay(crew, player, code).run()
    finally:
        del crew.skills[player.id]


class Stay:
    """A bot's time in one room. One task listens, and another acts on what was last heard."""

    def __init__(self, crew: Crew, player: SignedIn, code: str) -> None:
        self.crew, self.me, self.code = crew, player.id, code
        self.clock = ServerClock()
        self.requests = Requests(crew.http, crew.url, player.token)
        self.socket = RoomSocket(crew.url, code, player.token, self.clock)
        self.room: RoomState | None = None
        self.heat: HeatStart | None = None  # the latest for which it was given a ticket
        self.has_had_last_heat = False

    async def run(self) -> str | None:
        """Returns the code of the rematch, if there is one."""
        joined = await self._join()
        text = await self.requests.ask("GET", f"tracks/{joined.track}", Raw)
        track = track_for_bots(bytes(text), joined.track)
        tasks = [asyncio.create_task(each) for each in (self._listen(joined), self._race(track))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            return done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _join(self) -> RoomReport:
        return await self.requests.ask("POST", f"rooms/{self.code}/players", RoomReport)

    async def _listen(self, joined: RoomReport) -> str | None:
        async with aclosing(self.socket.news()) as news:
            async for message in news:
                match message:
                    # Unlike the `rematch` message, this is also heard after a reconnect.
                    case RoomState() if message.next != joined.next:
                        return message.next
                    case RoomState():
                        self.room = message
                    case HeatStart() if message.ticket:
                        self.heat = message
                    case Results():
                        self.crew.report(self.code, message.heat)
                        self.has_had_last_heat = message.heat.number >= limits.HEATS_PER_ROOM
        return None

    async def _race(self, track: Track) -> None:
        driven = 0
        while True:
            lap = await self.crew.rehearse(track, self.me)
            while not (self.heat and self.heat.number > driven):
                if self.has_had_last_heat or (self.room and not self.room.open):
                    return await asyncio.sleep(REMATCH_WAIT_S)
                await self._ready_up()
            driven = self.heat.number
            await self._drive(self.heat, lap)

    async def _ready_up(self) -> None:
        """A heat starts once all who are online are ready, so it first waits for the other bots."""
        wait_s = LOOK_EVERY_S
        if (room := self.room) and not room.racing:
            crew = {each.id: each for each in room.players if each.id in self.crew.skills}
            if self.me not in crew:  # A public room frees the seat of one who was long offline.
                await self._join()
                wait_s = READY_AGAIN_AFTER_S
            elif not crew[self.me].ready and all(each.online for each in crew.values()):
                await self.socket.send(Ready())
                wait_s = READY_AGAIN_AFTER_S
        await asyncio.sleep(wait_s)

    async def _drive(self, heat: HeatStart, lap: Rehearsal) -> None:
        elapsed_ms = 0.0
        while elapsed_ms < lap.time_ms:
            await self.clock.sleep_until(heat.starts_at_ms + elapsed_ms)
            elapsed_ms = 1000 * self.clock.seconds_since(heat.starts_at_ms)
            await self.socket.send(lap.pose_at(elapsed_ms))
            elapsed_ms += POSE_EVERY_MS
        await self.clock.sleep_until(heat.starts_at_ms + lap.time_ms)
        await self.socket.send(lap.pose_at(lap.time_ms))
        try:
            body = lap.body | {"ticket": heat.ticket}
            await self.requests.ask("POST", f"boards/{heat.board}/laps", Raw, body)
        except CommandError as refusal:
            self.crew.say(f"A lap of heat {heat.number} was not taken. {refusal}")
            await self.socket.send(Retire())
