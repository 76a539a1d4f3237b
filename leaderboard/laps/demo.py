"""Fills today's boards with bots' laps, which enter and are replayed like any other."""

import random
from datetime import datetime

from leaderboard.boards.lookup import races_of
from leaderboard.laps.storing import Entry
from leaderboard.laps.submitting import submit
from leaderboard.models import Player
from leaderboard.players.folding import name_key
from leaderboard.players.signup import sign_up
from leaderboard.players.tokens import Caller

BOTS = 40
COUNTRIES = ("AR", "AU", "BR", "CA", "DE", "FI", "FR", "GB", "JP", "KE", "SE", "US")


def fill(now: datetime) -> None:
    """A second call on one day sends the same laps, and so adds nothing."""
    bots = [bot for number in range(1, BOTS + 1) if (bot := _bot(number, now))]
    for board in races_of(None, now):
        if board.spec.ruleset:  # Bots know only the built-in physics.
            continue
        ruleset, entries = board.ruleset, []
        for bot in bots:
            form = random.Random(f"{bot.name} {board.name}")
            skill = random.Random(bot.name).uniform(0.15, 0.8) + form.uniform(-0.15, 0.15)
            lap = ruleset.drive(seed=form.getrandbits(30), skill=skill)
            player, inputs = Caller(bot.pk, banned=False), ruleset.pack(lap.inputs)
            entries.append(Entry(player, board, inputs, lap.time_ms, from_server=True))
        submit(entries, now)


def _bot(number: int, now: datetime) -> Player | None:
    """None if a person has taken the name."""
    name = f"Demo Bot {number:02}"
    player = Player.objects.filter(name_key=name_key(name)).first()
    if player is None:
        player, _ = sign_up(name, COUNTRIES[number % len(COUNTRIES)], now, is_bot=True)
    return player if player.is_bot else None
