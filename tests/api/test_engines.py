"""Requests as game engines write them."""

from urllib.parse import quote

import pytest

from tests.fixtures import RACE1, refusal


def test_an_id_may_be_printed_as_a_float(game):
    ann, bob = game.player(), game.player()
    lap = game.race(ann)["id"]
    for path in (
        "players/{}",
        "players/{}/career",
        f"boards/{RACE1}/standings/{{}}",
        f"boards/{RACE1}/ranking?around={{}}&limit=5.0",
    ):
        assert game.read(path.format(f"{ann.id}.0")) == game.read(path.format(ann.id))
    assert game.read(f"laps/{lap}.0")["id"] == lap
    assert game.read("tracks/circuit-7.0-hills")["id"] == "circuit-7-hills"
    assert game.read("boards/2026-09-07-race1.0")["id"] == RACE1
    assert game.request("PUT", f"players/me/follows/{ann.id}.0", by=bob).status_code == 204
    assert game.client.get(f"/players/{ann.id}.0").status_code == 200
    assert refusal(game.get(f"players/{ann.id}.5")) == (404, "not_found")


@pytest.mark.parametrize(("given", "meant"), [(1.0, True), (1, True), (0.0, False), (None, False)])
def test_a_boolean_may_be_a_number_and_null_means_left_out(game, given, meant):
    made = game.post("players", {"name": "Bot", "bot": given, "country": None})
    assert made.json()["bot"] is meant
    room = game.post("rooms", {"seed": 7.0, "hills": given, "track": None}, game.player())
    assert room.json()["track"] == "circuit-7" + "-hills" * meant


@pytest.mark.parametrize("body", [{"name": None}, {"name": "Bot", "bot": 2}])
def test_a_required_null_or_another_number_is_refused(game, body):
    assert refusal(game.post("players", body)) == (400, "malformed")


def test_a_percent_encoded_body_is_named_as_the_cause(game):
    refused = game.post("players", quote('{"name": "Bot"}').lower().encode())
    assert refusal(refused) == (400, "malformed")
    assert "percent-encoded" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("seed", "says"), [(-1, "at least 0 "), (2**30, "at most 1073741823 "), (1.5, "whole number")]
)
def test_a_seed_out_of_range_is_told_the_range_of_a_whole_number(game, seed, says):
    detail = game.post("rooms", {"seed": seed}, game.player()).json()["detail"]
    assert says in detail
    assert "whole number" in detail
    assert "float" not in detail
