"""A player's requests to a real server, for tests of what lies beneath the API."""

import json
import secrets

import httpx

from tests.servers import eventually


class Racer:
    def __init__(self, server, url=None, **options):
        self.server = server
        self.api = httpx.Client(base_url=f"{url or server.url}/api/v1", timeout=30, **options)
        self.board = self.api.get("/days/today").json()["boards"][0]
        player = self.api.post("/players", json={"name": f"Test {secrets.token_hex(4)}"}).json()
        self.api.headers["Authorization"] = f"Bearer {player['token']}"

    def drive(self, count=1):
        laps = self.server.rally("drive", self.board, "--count", count).stdout
        return [json.loads(line) for line in laps.splitlines()]

    def send(self, lap):
        return self.api.post(f"/boards/{self.board}/laps", json=lap)

    def verdict(self, lap):
        accepted = self.send(lap)
        assert accepted.status_code == 202, accepted.text

        def judged():
            status = self.api.get(f"/laps/{accepted.json()['id']}").json()["status"]
            return status != "pending" and status

        return eventually(judged)

    def await_medals(self):
        """Standings gain their medals when the board is planned, which may be at any moment."""
        eventually(lambda: self.api.get(f"/boards/{self.board}").json()["medals"], 120)

    def ranking(self, url=None):
        return self.api.get(f"{url}/api/v1" * bool(url) + f"/boards/{self.board}/ranking").json()
