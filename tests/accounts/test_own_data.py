import json
import tracemalloc

from leaderboard.laps.submitting import Entry, submit
from leaderboard.players.tokens import Caller
from leaderboard.replay.inputs import pack
from tests.fixtures import RACE1


def test_an_export_holds_my_laps_follows_rooms_and_reports_but_no_secret(game):
    ann, bob = game.player("Annie", "FI"), game.player("Bob")
    game.request("PATCH", "players/me", {"name": "Ann"}, ann)
    lap = game.race(ann, seed=5)
    game.race(bob, seed=6)
    game.enter(ann, 200_000)
    room = game.post("rooms", {"seed": 1}, ann).json()
    game.request("PUT", f"players/me/follows/{bob.id}", by=ann)
    game.post(f"players/{bob.id}/reports", {"reason": "Rude"}, ann)
    code = game.post("players/me/recovery-code", by=ann).json()["code"]
    text = game.get("players/me/export", ann).getvalue().decode()
    data = json.loads(text)
    assert ann.token not in text
    assert code not in text
    assert data["recovery_code"]["token"] == data["tokens"][0]["id"]
    assert data["player"] == game.read("players/me", ann)
    assert (data["rooms"], data["follows"][0]["name"]) == ([room["code"]], "Bob")
    assert [(each["player"], each["reason"]) for each in data["reports"]] == [(bob.id, "Rude")]
    assert data["former_names"] == ["Annie"]
    first, second = data["laps"]
    assert (first["id"], first["board"], second["status"]) == (lap["id"], RACE1, "pending")
    assert first["inputs"] == game.lap(seed=5)["inputs"]


def test_a_player_without_laps_gets_valid_json(game):
    assert json.loads(game.get("players/me/export", game.player()).getvalue())["laps"] == []


def test_ten_times_the_laps_take_no_more_memory(game):
    inputs = pack([(1, run % 2, 1) for run in range(100)])

    def peak_bytes(laps):
        player, board = game.player(), game.board()
        caller = Caller(player.id, False)
        submit([Entry(caller, board, inputs, 1 + n) for n in range(laps)], game.now)
        tracemalloc.start()
        pieces = sum(1 for _ in game.get("players/me/export", player).streaming_content)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert pieces > laps
        return peak

    assert peak_bytes(200) * 3 > peak_bytes(2_000)
