"""The example game file, on a running server."""

import re

import httpx

from leaderboard.driver.laps import drive
from leaderboard.management.arguments import decode_track
from tests import ROOT

EXAMPLE = ROOT / "examples/events/game.toml"


def test_the_example_opens_a_cup_and_a_permanent_board_that_a_bot_can_race(server):
    key = server.rally("serverkey", "create", "--manage", "Builds").stdout.strip()
    applied = server.rally("apply", EXAMPLE).stdout
    cup, record = boards = re.findall(r"Boards: (\S+)", applied)
    assert re.fullmatch(r"event-quarry-cup-\d{4}-\d\d-\d\d-race1", cup)
    assert record == "event-viaduct-record-race1"

    with httpx.Client(base_url=f"{server.url}/api/v1", timeout=60) as api:
        bot = api.post("players", json={"name": "Example bot", "bot": True}).json()
        api.headers["Authorization"] = f"Bearer {bot['token']}"
        tracks = []
        for board in boards:
            track_id = api.get(f"boards/{board}").json()["track"]
            tracks.append(decode_track(api.get(f"tracks/{track_id}").content, track_id))
            lap = drive(tracks[-1], seed=1, skill=0.6)
            body = {"inputs": lap.inputs, "time_ms": lap.time_ms}
            verdict = api.post(f"boards/{board}/laps?wait=30", json=body).json()
            assert (verdict["status"], bool(verdict["rank"])) == ("verified", True), verdict
    assert (tracks[0].laps, tracks[0].vehicle.thrust, tracks[1].rules_version) == (3, 1200, 1)

    remotely = ("apply", "-", "--server", server.url, "--key", key)
    edited = EXAMPLE.read_text().replace("laps = 3", "laps = 2")
    tried = server.rally(*remotely, "--dry-run", input=edited).stdout
    assert "Event quarry-cup: changed. The open round stays as it is." in tried
    assert re.findall(r"Boards: (\S+)", tried) == boards
    refused = server.rally(*remotely, input=edited.replace("= 10", "= 11"), check=False)
    assert refused.returncode == 1
    assert "tracks.viaduct: This would change the permanent board" in refused.stderr
