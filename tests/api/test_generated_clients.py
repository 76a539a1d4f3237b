"""Clients that the usual generators make from the OpenAPI document can send a lap."""

import json
import shutil
import subprocess
import sys
from importlib import import_module

import httpx
import pytest

from leaderboard.driver.laps import drive
from leaderboard.management.arguments import read_track
from tests import ROOT
from tests.servers import eventually, need

TYPESCRIPT = ROOT / "tests/api/typescript"
# The generator knows no media types but JSON, text and this one.
DOWNLOADS = dict.fromkeys(
    ("image/png", "image/svg+xml", "application/x-ndjson"), "application/octet-stream"
)


@pytest.fixture
def api(server):
    return f"{server.url}/api/v1"


@pytest.fixture
def run(api, tmp_path):
    """Runs a command in a folder that holds openapi.json, and returns what it printed."""
    (tmp_path / "openapi.json").write_bytes(httpx.get(f"{api}/openapi.json", timeout=60).content)

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_openapi_python_client_makes_a_client_that_sends_a_lap(api, run, tmp_path, monkeypatch):
    settings = {"content_type_overrides": DOWNLOADS, "post_hooks": []}
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    generate = "generate --path openapi.json --config settings.json --meta none --fail-on-warning"
    run(sys.executable, "-m", "openapi_python_client", *generate.split())
    monkeypatch.syspath_prepend(tmp_path)
    from rally_client import AuthenticatedClient, Client, models

    def call(operation, *path, **arguments):
        return import_module(f"rally_client.api.{operation}").sync(*path, **arguments)

    with Client(api) as visitor:
        board = call("tracks.read_day", "today", client=visitor).boards[0]
        player = call("players.make_player", client=visitor, body=models.NewPlayer("Python client"))
    lap = drive(read_track(board), seed=7001, skill=0.3)
    with AuthenticatedClient(api, player.token) as client:
        sending = {"client": client, "body": models.NewLap(lap.inputs, lap.time_ms)}
        refused = call("submissions.send_lap", board, rally_player=f"{player.id + 1}", **sending)
        assert (type(refused), refused.code) == (models.Problem, "account_changed")
        sent = call("submissions.send_lap", board, **sending)
        eventually(lambda: call("laps.read_lap", sent.id, client=client).status == "verified")


def test_openapi_typescript_makes_a_client_that_sends_a_lap(api, run, tmp_path):
    node = need("node")
    shutil.copy(TYPESCRIPT / "client.mts", tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    run(TYPESCRIPT / "node_modules/.bin/openapi-typescript", "openapi.json", "-o", "rally.d.ts")
    run("node_modules/.bin/tsc", "--strict", "--module", "nodenext", "client.mts")

    lap = drive(read_track("today-race1"), seed=7002, skill=0.3)
    send = f"sendLap(...{json.dumps([api, lap.inputs, lap.time_ms])})"
    lap_id = run(
        node, "-e", f"import('./client.mjs').then(m => m.{send}).then(console.log)"
    ).strip()
    eventually(lambda: httpx.get(f"{api}/laps/{lap_id}", timeout=60).json()["status"] == "verified")
