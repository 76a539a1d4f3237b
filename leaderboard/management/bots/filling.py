"""`rally drive --live`: fills a room with bots, and frees their seats when it stops."""

import asyncio
import random
import signal
from contextlib import closing, suppress

import httpx
from django.core.management import CommandError
from msgspec import Raw

from leaderboard import limits
from leaderboard.api.views.players import SignedIn
from leaderboard.boards.ids import RoomId, parse_board_id
from leaderboard.management.bots.bot import run_bot
from leaderboard.management.bots.crew import Crew
from leaderboard.management.racing import Say
from leaderboard.management.remote import TIMEOUT_S, Remote
from leaderboard.refusals import Refusal
from leaderboard.rooms.shapes import RoomReport

SKILL_SPREAD = 0.5


def fill_room(url: str, name: str, count: int, seed: int, skill: float, say: Say) -> None:
    server, codes = Remote(url), [_code_in(name)]
    bots: list[SignedIn] = []
    with closing(server.http):
        room = server.ask("GET", f"rooms/{codes[0]}", RoomReport)
        free = limits.ROOM_PLAYERS - len(room.players)
        if count > free > 0:
            say(f"The room has seats for only {free} of the {count} bots.")
        on_sigterm = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as on Ctrl-C
        try:
            for _ in range(min(count, free) or 1):  # The server says why there is no seat.
                bots.append(server.sign_up_bot())
                server.use_token(bots[-1].token)
                server.ask("POST", f"rooms/{room.code}/players", RoomReport)
            say(f"Bots in {server.url}/rooms/{room.code}: {len(bots)}. Ctrl-C takes them out.")
            asyncio.run(_race(server.url, codes, bots, seed, skill, say))
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)
            _leave(server, codes, bots)


def _code_in(name: str) -> str:
    with suppress(Refusal):
        if isinstance(board := parse_board_id(name), RoomId):
            return board.code
    raise CommandError(f"--live needs a room, such as room-CF7HK3Q, and not {name!r}.")


async def _race(
    url: str, codes: list[str], bots: list[SignedIn], seed: int, skill: float, say: Say
) -> None:
    """Runs bots in the first room of `codes`, to which it adds each rematch."""

    async def run(bot: SignedIn) -> bool:
        try:
            await run_bot(crew, bot)
        except CommandError as error:
            say(f"{bot.name} has stopped. {error}")
            return False
        return True

    async with httpx.AsyncClient(timeout=TIMEOUT_S) as http:
        # Bots of one skill would drive in a heap, so each is a little worse than the one before.
        skills = {bot.id: skill * (1 - SKILL_SPREAD * n / len(bots)) for n, bot in enumerate(bots)}
        crew = Crew(url, http, random.Random(seed), say, skills, codes)
        if not any(await asyncio.gather(*map(run, bots))):
            raise CommandError("No bot is left in the room.")
    say("The room takes no more heats, and no rematch has come.")


def _leave(server: Remote, codes: list[str], bots: list[SignedIn]) -> None:
    for bot in bots:
        server.use_token(bot.token)
        for code in codes:
            with suppress(CommandError):  # that it has no seat there, or the room has closed
                server.ask("DELETE", f"rooms/{code}/players/me", Raw)
