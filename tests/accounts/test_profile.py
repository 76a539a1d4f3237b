from datetime import timedelta

import pytest

from leaderboard import limits
from tests.archive.days import next_day
from tests.fixtures import RACE1, RACES, SET, clear_caches, refusal
from tests.moderation.acting import act


def patch(game, player, **changes):
    return game.request("PATCH", "players/me", changes, player)


def test_a_new_name_and_country_reach_open_and_closed_rankings_at_once(game):
    ann = game.player("Ann", "DE")
    for race in RACES:
        game.score(ann, 30_000, race)
    game.wait(days=1)
    game.score(ann, 30_000, "2026-09-08-race1")
    boards = (RACE1, SET, "2026-09-08-race1")
    assert [game.names(board, country="DE") for board in boards] == [["Ann"]] * 3
    assert patch(game, ann, name=" Anna  B ", country="finland").json()["name"] == "Anna B"
    assert [game.names(board, country="FI") for board in boards] == [["Anna B"]] * 3
    assert [game.names(board, country="DE") for board in boards] == [[]] * 3
    assert game.player("Ann").name == "Ann"


def test_what_is_left_out_stays_and_null_removes_the_country(game):
    ann = game.player("Ann", "DE")
    assert patch(game, ann, name="ANN").json()["country"] == "DE"
    me = patch(game, ann, country=None).json()
    assert (me["name"], me["country"]) == ("ANN", None)


def test_a_null_name_is_left_out(game):
    me = patch(game, game.player("Ann", "DE"), name=None, country="FI").json()
    assert (me["name"], me["country"]) == ("Ann", "FI")


def test_a_client_that_cannot_send_patch_renames_with_post(game):
    ann = game.player("Ann", "DE")
    assert game.post("players/me", {"name": "Anna"}, ann).json() == game.read("players/me", ann)
    me = game.read(f"players/{ann.id}")
    assert (me["name"], me["country"]) == ("Anna", "DE")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"name": "bOb", "country": "FI"}, (409, "name_taken")),
        ({"name": "A\u200bB", "country": "FI"}, (400, "bad_name")),
        ({"name": "Anna", "country": "Narnia"}, (400, "bad_country")),
        ({"name": 7}, (400, "malformed")),
    ],
)
def test_a_refused_change_changes_nothing(game, changes, expected):
    ann, _ = game.player("Ann", "DE"), game.player("Bob")
    assert refusal(patch(game, ann, **changes)) == expected
    me = game.read("players/me", ann)
    assert (me["name"], me["country"]) == ("Ann", "DE")


def test_a_banned_player_alone_sees_why_and_cannot_rename_until_it_ends(game, settings):
    settings.RALLY_CONTACT = "appeals@example.com"
    ann = game.player("Ann")
    public = game.read(f"players/{ann.id}")
    act(game, "ban", ann, "Scripted laps", until=game.now + timedelta(days=1))
    me = game.read("players/me", ann)
    (notice,) = me["notices"]
    assert me["banned"]
    assert (notice["reason"], notice["contact"]) == ("Scripted laps", "appeals@example.com")
    assert game.read(f"players/{ann.id}") == public
    assert set(public) == {"id", "name", "country", "bot", "created_at"}
    assert refusal(patch(game, ann, name="Anna")) == (403, "banned")
    game.wait(days=1)
    assert patch(game, ann, name="Anna").json()["banned"] is False


def test_a_name_that_a_moderator_took_cannot_be_taken_back(game):
    rude = game.player("Rude")
    act(game, "rename", rude)
    assert refusal(patch(game, rude, name="rude 2")) == (400, "bad_name")


def test_profile_changes_are_limited_for_each_player(game):
    ann, bob = game.player(), game.player()
    for number in range(limits.PROFILE_CHANGES.most):
        assert patch(game, ann, name=f"Ann {number}").status_code == 200
    assert refusal(patch(game, ann, name="Ann")) == (429, "rate_limited")
    assert patch(game, bob, name="Bob").status_code == 200


@pytest.mark.parametrize(
    ("text", "names"),
    [("+aNN+", ["Ann", "Anna"]), ("%EF%BC%A2ob", ["Bob"]), ("%25", []), ("%00", []), ("Cy", [])],
)
def test_players_are_found_by_name_with_the_exact_match_first(game, text, names):
    for name in ("Anna", "Bob", "Ann"):
        game.player(name)
    assert [each["name"] for each in game.read(f"players?name={text}")["players"]] == names


def test_follows_filter_a_ranking_and_are_bounded(game, monkeypatch):
    monkeypatch.setattr(limits, "FOLLOWS_PER_PLAYER", 1)
    ann, bob, cy = players = [game.player(name) for name in ("Ann", "Bob", "Cy")]
    for player in players:
        game.score(player, 30_000)

    def follow(other, method="PUT"):
        return game.request(method, f"players/me/follows/{other}", by=ann)

    assert [follow(cy.id).status_code for _ in range(2)] == [204, 204]
    assert refusal(follow(bob.id)) == (409, "limit_reached")
    assert refusal(follow("me")) == (409, "nothing_to_do")
    assert refusal(follow(cy.id + 1)) == (404, "not_found")
    assert game.names(by=ann, following="true") == ["Ann", "Cy"]
    assert [follow(cy.id, "DELETE").status_code, follow(bob.id).status_code] == [204, 204]
    assert [each["name"] for each in game.read("players/me/follows", ann)["players"]] == ["Bob"]


def test_a_rename_takes_no_query_for_each_past_race(game, django_assert_max_num_queries):
    ada = game.player()
    for _ in range(40):
        game.score(ada, 30_000, "today-race1")
        next_day(game)
    clear_caches()  # as in a web process that has not seen those days
    with django_assert_max_num_queries(35):
        assert patch(game, ada, name="Adele").status_code == 200
