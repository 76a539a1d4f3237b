from importlib import import_module

from django.apps import apps

from leaderboard.admin import search
from leaderboard.models import Board, Case
from leaderboard.models.moderation import FormerName
from tests.admin.forms import ADMIN
from tests.admin.test_screens import walk
from tests.fixtures import RACE1, RACE2, SET
from tests.moderation.acting import act, rename_self
from tests.moderation.test_reports import report

SITE = "https://rally.example"


def test_every_list_takes_links_names_and_boards_in_any_combination(game, moderator):
    other, zoe = game.player("Bob"), game.player("The Zoë")
    room = game.post("rooms", {}, zoe).json()
    bobs = [game.score(other, 30_000 + n) for n in range(2)]
    first, second, third = (game.score(zoe, 40_000, on) for on in (RACE1, RACE2, room["board"]))
    report(game, f"laps/{second}", other)
    case, line = Case.objects.get().pk, act(game, "disqualify", first).pk
    act(game, "disqualify", bobs[0])
    hers = [third, second, first]
    for text, laps in {
        f"{SITE}/players/{zoe.id}": hers,
        f"{SITE}/players/{zoe.id}/?page=2#laps": hers,
        f"{SITE}{ADMIN}/player/{zoe.id}/change/": hers,
        f"{SITE}{ADMIN}/lap/?q=player%3A{zoe.id}": hers,
        f"Player: {zoe.id}": hers,
        "ZOE": hers,
        "he zo": hers,
        f"{SITE}{ADMIN}/lap/{second}/change/": [second],
        f"{SITE}{ADMIN}/case/{case}/change/": [second],
        f"{SITE}/boards/{RACE2}": [second],
        f"{SITE}/play?board={RACE2}": [second],
        f"{SITE}/rooms/{room['code'].lower()}": [third],
        room["code"]: [third],
        f"zoe {RACE1}": [first],
        "today race 1 the zoe": [first],
        f"{SITE}/boards/{SET} {SITE}/players/{zoe.id}": [second, first],
        f"{SITE}/rooms/NOROOM": [],
        f"{SITE}/laps/999999": [],
    }.items():
        assert walk(moderator, "lap", q=text) == laps, text
    for text in (f"{SITE}/laps/{second}", RACE2, f"zoe {RACE1}"):
        assert walk(moderator, "player", q=text) == [zoe.id], text
    for text in (f"{SITE}/players/{zoe.id}", f"{SITE}/laps/{first}", f"zoe {RACE1}"):
        assert walk(moderator, "action", q=text) == [line], text
    assert [walk(moderator, "case", q=f"zoe {on}") for on in (RACE1, RACE2)] == [[], [case]]


def test_former_names_are_found_until_their_player_is_deleted(game, moderator):
    ann = game.player("İlker Rude")
    lap = game.score(ann, 30_000)
    rename = act(game, "rename", ann)
    for name in ("Middle", "Ann"):
        rename_self(game, ann, name)
    for text in ("ilker", "RUDE", "middle"):
        found = [walk(moderator, model, q=text) for model in ("player", "lap", "action")]
        assert found == [[ann.id], [lap], [rename.pk]]
    assert "Formerly <bdi>Middle" in moderator.get(f"{ADMIN}/player/{ann.id}/change/").text
    game.request("DELETE", "players/me", by=ann)
    assert not FormerName.objects.exists()


def test_a_search_says_when_it_is_cut_short_and_stores_nothing(game, moderator, monkeypatch):
    monkeypatch.setattr(search, "MOST_PLAYERS", 2)
    players = [game.player().id for _ in range(3)]
    assert "Only 2 players" in moderator.get(f"{ADMIN}/lap/?q=player").text
    assert sorted(walk(moderator, "player", q="player")) == players
    assert walk(moderator, "lap", q="2020-01-01-race1") == []
    assert not Board.objects.filter(name__startswith="2020")


def test_the_upgrade_makes_names_that_were_barred_before_it_searchable(game, moderator):
    zoe = game.player("Rude Zoë")
    act(game, "rename", zoe)
    FormerName.objects.all().delete()
    upgrade = import_module("leaderboard.migrations.0005_audit_log_and_webhooks")
    upgrade.remember_barred_names(apps, None)
    assert walk(moderator, "player", q="rude zoe") == [zoe.id]
