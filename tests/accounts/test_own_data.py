import json
import tracemalloc

from leaderboard.accounts.own_data import LAPS_AT_ONCE
from leaderboard.laps.storing import Entry
from leaderboard.laps.submitting import submit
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


def test_an_export_of_several_pages_is_valid_json_in_order(game):
    player, board = game.player(), game.board()
    times = list(range(1, 2 * LAPS_AT_ONCE + 2))
    inputs = pack([(1, 0, 1)])
    submit([Entry(Caller(player.id, False), board, inputs, each) for each in times], game.now)
    laps = json.loads(game.get("players/me/export", player).getvalue())["laps"]
    assert [lap["time_ms"] for lap in laps] == times


def test_ten_times_the_laps_take_no_more_memory(game):
    inputs = pack([(1, run % 2, 1) for run in range(100)])

    def peak_bytes(laps):
        player, board = game.player(), game.board()
        caller = Caller(player.id, False)
        submit([Entry(caller, board, inputs, 1 + n) for n in range(laps)], game.now)
        tracemalloc.start()
        pieces = game.get("players/me/export", player).streaming_content
        exported = sum(piece.count(b'"inputs"') for piece in pieces)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert exported == laps
        return peak

    assert peak_bytes(200) * 3 > peak_bytes(2_000)
