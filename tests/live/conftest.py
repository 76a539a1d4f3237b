import asyncio
from datetime import timedelta

import pytest

from leaderboard.live import background, room
from leaderboard.rooms import presence
from tests.asgi import run
from tests.live.clients import Lobby

ENDLESS_TASKS = 3  # the hub's polls, pings and renewals


async def _until_idle():
    while len(background.tasks) > ENDLESS_TASKS:
        await asyncio.sleep(0.005)


@pytest.fixture
def enter(game, monkeypatch):
    """Makes a `Lobby` of a room's report. Its sockets' work ends before the database is emptied."""
    monkeypatch.setattr(room, "BETWEEN_READS_S", 0)
    monkeypatch.setattr(presence, "LEASE", timedelta(days=2))  # The clock leaps past renewals.
    clients = []
    yield lambda report: Lobby(game, clients, report)
    for client in clients:
        client.hang_up()
    run(_until_idle())


@pytest.fixture
def lobby(game, enter):
    """A private room, whose `maker` Ann is online."""
    maker = game.player("Ann")
    lobby = enter(game.post("rooms", {"seed": 12345}, maker).json())
    lobby.maker = lobby.seat(maker)
    return lobby


@pytest.fixture
def ann(lobby):
    return lobby.maker


@pytest.fixture
def bob(game, lobby):
    return lobby.seat(game.player("Bob"))


@pytest.fixture
def cat(game, lobby, bob):
    return lobby.seat(game.player("Cat"))
