import csv
import io
import json
import re

import pytest

from leaderboard import limits
from leaderboard.accounts.deletion import delete_account
from leaderboard.models import Player
from leaderboard.rankings import snapshots
from tests.archive.days import next_day
from tests.fixtures import RACE1, refusal
from tests.moderation.acting import act


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(snapshots, "KEYS_PER_PAGE", 3)
    monkeypatch.setattr(snapshots, "STANDINGS_PER_PAGE", 2)


def test_a_csv_opens_safely_in_a_spreadsheet(game):
    names = ["Zoë 山田", "=SUM(A1)", 'Smith, "Jo"']
    for time_ms, name in enumerate(names, 30_000):
        player = game.player(country="jp")
        Player.objects.filter(pk=player.id).update(name=name)
        lap = game.score(player, time_ms)
    response = game.get("boards/today-race1/export.csv")
    assert response["Content-Disposition"] == f'attachment; filename="{RACE1}.csv"'
    text = response.getvalue().decode()
    assert text.startswith("\ufeffrank,player_id,name,country,bot,time_ms,lap,medal\r\n")
    _, *rows = csv.reader(io.StringIO(text))
    assert [row[2] for row in rows] == ["Zoë 山田", "'=SUM(A1)", 'Smith, "Jo"']
    assert rows[2] == ["3", str(player.id), names[2], "JP", "0", "30002", str(lap), ""]


def test_an_export_is_the_ranking_as_it_stood_whatever_happens_meanwhile(game):
    players = [game.player() for _ in range(7)]
    game.score(players[0], 50_000)
    laps = [game.score(player, 30_000 + n) for n, player in enumerate(players)]
    before = game.ranking()["standings"]
    chunks = iter(game.get(f"boards/{RACE1}/export.json"))
    start = next(chunks) + next(chunks)
    game.score(players[-1], 20_000)
    act(game, "disqualify", laps[0])
    assert json.loads(start + b"".join(chunks)) == {"board": RACE1, "total": 7, "standings": before}


def test_empty_boards_and_rooms_export_too(game):
    maker = game.player()
    room = game.post("rooms", {}, maker).json()["board"]
    assert json.loads(game.get(f"boards/{room}/export.json").getvalue())["standings"] == []
    game.score(maker, 30_000, room)
    exported = json.loads(game.get(f"boards/{room}/export.json").getvalue())
    assert exported["standings"] == game.ranking(room)["standings"]


def test_downloads_are_limited_at_once_and_by_address(game):
    path = f"boards/{RACE1}/export.csv"
    unread = [game.get(path) for _ in range(limits.DOWNLOADS_AT_ONCE)]
    assert refusal(game.get(path)) == (503, "unavailable")
    for response in unread:
        response.close()
    for _ in range(limits.DOWNLOADS.most - len(unread) - 1):
        assert game.get(path).getvalue().endswith(b"medal\r\n")
    assert refusal(game.get(path)) == (429, "rate_limited")


def test_inputs_are_public_only_once_their_day_is_archived(game):
    player, lap = game.player(), game.lap()
    daily = game.send(player, lap)
    room = game.post("rooms", {}, player).json()["board"]
    game.score(player, 30_000, room)
    in_room = game.ranking(room)["standings"][0]["lap"]
    game.wait(days=1)  # The day has closed, but its pending lap keeps it from the archive.
    next_day(game, 0)
    assert refusal(game.get(f"laps/{daily}/inputs", player)) == (403, "inputs_private")
    assert refusal(game.get("days/2026-09-07/laps.jsonl")) == (409, "day_not_archived")
    game.work()
    next_day(game, 30)
    assert game.read(f"laps/{daily}/inputs") == lap | {"rules_version": 1}
    assert refusal(game.get(f"laps/{in_room}/inputs")) == (403, "inputs_private")
    delete_account(player.id, game.now)
    assert refusal(game.get(f"laps/{daily}/inputs")) == (404, "not_found")


def test_a_day_file_has_no_end_mark_if_a_player_is_deleted_during_the_download(game):
    player = game.player()
    game.score(player, 30_000)
    next_day(game)
    response = game.get("days/2026-09-07/laps.jsonl")
    delete_account(player.id, game.now)
    assert [json.loads(line)["type"] for line in response.getvalue().splitlines()] == ["day"]


def test_no_separator_splits_a_formula_out_of_a_name(game):
    harmless = ["Jean-Luc", "Max - FI", "C++", "a=b"]
    names = ["x;=1+1;y", 'x;"=1+1";y', "x,+1,y", "x; @A1", "x -1+1", "x|=1", "\uff1d1+1", "-2"]
    for time_ms, name in enumerate([*harmless, *names], 30_000):
        game.score(game.player(name), time_ms)
    text = game.get(f"boards/{RACE1}/export.csv").getvalue().decode()
    for separator in ",;\t |":
        cells = [c for row in csv.reader(io.StringIO(text), delimiter=separator) for c in row]
        assert [cell for cell in cells if re.match(r" *[-=+@\uff1d].", cell)] == []
    exported = [row[2] for row in csv.reader(io.StringIO(text))][1:]
    assert exported[:5] == [*harmless, "x;'=1+1;y"]
    assert [name.replace("'", "") for name in exported[4:]] == names
