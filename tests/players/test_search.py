from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connection, transaction

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.models import NameTerm, Player
from leaderboard.players.tokens import issue_token
from tests.fixtures import refusal

NAMES = ["İlker", "Zoë", "Zoey", "The Stig", "Stigma", "xX_Stig_Xx", "Łukasz Þór", "O'Neil"]
NAMES += ["ㅋㅋㅠㅠ", "山の狐", "Пётр", "???", "A B", "AA", "A-Z", "Ab", "Bo Bo Bob", "Bob Bo"]
FOUND = {
    "ilker": ["İlker"],
    "ZOE\u200b": ["Zoë", "Zoey"],
    "stig": ["Stigma", "The Stig", "xX_Stig_Xx"],
    "thestig": ["The Stig"],
    "lukasz thor": ["Łukasz Þór"],
    "oneil": ["O'Neil"],
    "ㅋㅋ": ["ㅋㅋㅠㅠ"],
    "狐": ["山の狐"],
    "петр": ["Пётр"],
    "?": ["???"],
    "ab": ["Ab", "A B"],
    "a": ["AA", "A B", "Ab", "A-Z"],
    "bo": ["Bob Bo", "Bo Bo Bob"],
    "tig": [],
}


def search(game, text):
    return game.client.get("/api/v1/players", {"name": text}).json()


def found(game, text):
    return [player["name"] for player in search(game, text)["players"]]


def patch(game, player, **fields):
    return game.request("PATCH", "players/me", fields, player)


def stored_before_the_rules(game, *names):
    """Players as the migration leaves them."""
    players = [Player.objects.create(name=name, created_at=game.now) for name in names]
    migration = import_module("leaderboard.migrations.0002_name_keys")
    migration.fold_names(None, SimpleNamespace(connection=connection))
    return [SimpleNamespace(id=each.pk, token=issue_token(each, game.now)) for each in players]


def test_a_name_is_found_by_any_word_without_case_or_accents(game):
    for name in NAMES:
        game.player(name)
    assert {text: found(game, text) for text in FOUND} == FOUND


@pytest.mark.stack
def test_the_answers_are_the_same_in_a_locale_that_ignores_punctuation(game):
    for name in NAMES:
        game.player(name)
    with transaction.atomic():
        sql.run("CREATE COLLATION ordinary (provider = icu, locale = 'en-US-u-ka-shifted')")
        for table, column in sql.run(
            "SELECT table_name::text, column_name::text FROM information_schema.columns "
            "WHERE table_name IN ('player', 'name_term') AND data_type = 'text'"
        ):
            sql.run(f"ALTER TABLE {table} ALTER {column} TYPE text COLLATE ordinary")
        assert sql.run("SELECT name FROM player WHERE name > 'A' ORDER BY name")[0] == ("AA",)
        assert {text: found(game, text) for text in FOUND} == FOUND
        transaction.set_rollback(True)


def test_a_list_that_is_cut_short_says_so(game):
    # Each of these comes up by several of its words.
    for number in range(limits.NAME_MATCHES):
        game.player(f"The Max Max Max {number}")
    assert (len(found(game, "max")), search(game, "max")["more"]) == (limits.NAME_MATCHES, False)
    game.player("Mad Maxine")
    assert (len(found(game, "max")), search(game, "max")["more"]) == (limits.NAME_MATCHES, True)


def test_a_rename_frees_the_old_name_and_a_deletion_leaves_nothing_of_the_new(game):
    player = game.player("The Stig")
    assert patch(game, player, name="THE STIG").status_code == 200
    assert patch(game, player, name="Red Fox").status_code == 200
    assert (found(game, "stig"), found(game, "fox")) == ([], ["Red Fox"])
    assert game.request("DELETE", "players/me", by=player).status_code == 204
    assert list(Player.objects.values_list("name", "name_key", "look_key")) == [("", None, None)]
    assert not NameTerm.objects.exists()
    assert [game.player(name).name for name in ("The Stig", "Red Fox")] == ["The Stig", "Red Fox"]


@pytest.mark.parametrize("leaver", [0, 1])
def test_old_names_that_now_collide_are_kept_found_and_stay_taken(game, leaver):
    names = ["Marco", "M\u0430rco"]
    twins = stored_before_the_rules(game, *names)
    assert (found(game, names[0]), found(game, names[1])) == (names, names[::-1])
    for twin, name in zip(twins, names, strict=True):
        changed = patch(game, twin, name=name, country="FI").json()
        assert (changed["name"], changed["country"]) == (name, "FI")
    assert game.request("DELETE", "players/me", by=twins[leaver]).status_code == 204
    for name in (*names, "MARCO", "\u041carco"):
        assert refusal(game.post("players", {"name": name})) == (409, "name_taken")
    assert patch(game, twins[1 - leaver], name="Polo").status_code == 200
    assert game.player("Marco").name == "Marco"


def test_an_old_name_that_is_now_reserved_is_kept(game):
    (admin,) = stored_before_the_rules(game, "admin")
    for fields in ({}, {"name": "admin"}, {"name": "admin\u200b"}):
        assert patch(game, admin, country="FI", **fields).json()["name"] == "admin"
    assert found(game, "adm") == ["admin"]
    assert refusal(patch(game, admin, name="Admin 2")) == (400, "bad_name")
