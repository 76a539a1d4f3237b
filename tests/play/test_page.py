"""What the server puts on the play page."""

import re

import pytest

from tests.fixtures import RACE1, RACE2, RACE3, SET


def settings_of(game, query=""):
    response = game.client.get(f"/play{query}")
    assert response.status_code == 200
    tag = re.search(r'<div id="game"[^>]*>', response.text)[0]
    return dict(re.findall(r'data-([a-z-]+)(?:="([^"]*)")?', tag)), response.text


def test_it_opens_on_todays_first_race_and_knows_when_that_closes(game):
    found, page = settings_of(game)
    assert (found["track"], found["board"]) == (RACE1, RACE1)
    assert found["closes-in-ms"] == str(12 * 3600 * 1000)
    assert f'href="/play?board={RACE2}"' in page
    assert "ticket" not in page


def test_ids_may_be_typed_loosely_and_the_last_race_leads_to_the_first(game):
    found, page = settings_of(game, "?board=%20TODAY%20Race3")
    assert found["board"] == RACE3
    assert f'href="/play?board={RACE1}"' in page


def test_a_closed_board_becomes_practice(game):
    game.wait(days=1)
    assert game.client.get(f"/play?board={RACE1}")["Location"] == f"/play?track={RACE1}"
    found, page = settings_of(game, f"?track={RACE1}")
    assert "closes-in-ms" not in found
    assert "not ranked" in page


def test_a_waiting_lap_can_be_posted_from_the_practice_page_until_the_grace_ends(game):
    game.wait(hours=12, minutes=4)
    assert "takes-laps" in settings_of(game, f"?track={RACE1}")[0]
    game.wait(minutes=1)
    assert "takes-laps" not in settings_of(game, f"?track={RACE1}")[0]


def test_each_random_circuit_has_an_address_of_its_own(game):
    places = {game.client.get("/play?track=random")["Location"] for _ in range(3)}
    assert len(places) == 3
    found, _ = settings_of(game, places.pop().removeprefix("/play"))
    assert (found["track"][:8], found["board"]) == ("circuit-", "")


def test_required_tickets_are_announced_before_the_start(game, settings):
    settings.RALLY_TICKETS = "required"
    found, page = settings_of(game)
    assert "needs-ticket" in found
    assert "only with a ticket" in page
    assert "ticket" not in settings_of(game, f"?track={RACE1}")[1]


@pytest.mark.parametrize(
    "query",
    [
        "board=2026-09-08-race1",
        "track=2026-09-08-race1",
        f"board={SET}",
        "board=room-NO",
        "track=%00",
    ],
)
def test_what_cannot_be_raced_is_not_found(game, query):
    assert game.client.get(f"/play?{query}").status_code == 404


def test_a_players_best_is_null_until_they_have_one(game):
    ada = game.player()
    path = f"/play/best?board={RACE1}&me={ada.id}"
    assert game.client.get(path).json() is None
    lap = game.race(ada)
    assert game.client.get(path).json() == lap


def test_a_lap_to_beat_follows_its_closed_board_into_practice(game):
    lap = game.score(game.player("Ann"), 30_000)
    game.wait(days=1)
    location = game.client.get(f"/play?board={RACE1}&vs={lap}")["Location"]
    found, _ = settings_of(game, location.removeprefix("/play"))
    assert (found["rival"], found["rival-name"]) == (str(lap), "Ann")


def test_next_race_goes_round_an_events_boards_and_a_closed_round_is_practice(game):
    _, first, second = game.event("cup", ["circuit-1", "random-dirt"], repeat="weekly", laps=2)
    found, page = settings_of(game, "?board=event-cup-race2")
    assert (found["board"], "closes-in-ms" in found) == (second, True)
    assert "Weekly event" in page
    assert f'href="/play?board={first}"' in page
    game.wait(days=7)
    assert game.client.get(f"/play?board={first}")["Location"] == f"/play?track={first}"
    found, page = settings_of(game, f"?track={first}")
    assert (found["board"], "ranked" in found) == (first, False)
    assert f'href="/play?track={second}"' in page


def test_a_permanent_board_has_no_close_and_a_lone_race_no_next(game):
    _, race = game.event("records", ["circuit-1"])
    found, page = settings_of(game, f"?board={race}")
    assert ("ranked" in found, "closes-in-ms" in found) == (True, False)
    assert "Next race" not in page
    assert 'href="/events/records"' in page
    game.event("records", ["circuit-1"], hidden=True)
    assert "/events/records" not in settings_of(game, f"?board={race}")[1]
