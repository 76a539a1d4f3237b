import secrets
from types import SimpleNamespace

import httpx
import msgspec
import pytest

from leaderboard.driver.laps import drive
from tests.servers import eventually
from trackgen.track import Track


class Site:
    """The shared real server, as its players use it."""

    def __init__(self, url, api):
        self.url, self.api = url, api
        self.race1 = self.call("GET", "days/today")["boards"][0]

    def call(self, method, path, body=None, by=None):
        headers = {"Authorization": f"Bearer {by.token}"} if by else {}
        response = self.api.request(method, path, json=body, headers=headers)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def name(self, start="Tester "):
        return f"{start}{secrets.token_hex(3)}"

    def player(self, start="Tester ", country=None, bot=False):
        body = {"name": self.name(start), "country": country, "bot": bot}
        return SimpleNamespace(**self.call("POST", "players", body))

    def race(self, player, board=None, skill=0.6):
        """Drives a real lap, and returns its report once it is verified."""
        board = board or self.race1
        track_id = self.call("GET", f"boards/{board}")["track"]
        track = msgspec.convert(self.call("GET", f"tracks/{track_id}"), Track)
        lap = drive(track, seed=player.id, skill=skill)
        body = msgspec.to_builtins({"inputs": lap.inputs, "time_ms": lap.time_ms})
        path = f"laps/{self.call('POST', f'boards/{board}/laps', body, player)['id']}"
        eventually(lambda: self.call("GET", path)["status"] != "pending")
        report = self.call("GET", path)
        assert report["status"] == "verified", report
        return report

    def sign_in(self, page, player):
        page.goto(f"{self.url}/rooms")
        page.evaluate(
            "async (me) => { (await import('/static/site/session.js')).client.player = me; }",
            vars(player),
        )


@pytest.fixture
def site(server):
    with httpx.Client(base_url=f"{server.url}/api/v1/", timeout=30) as api:
        yield Site(server.url, api)
