"""Reading events over the API. The game starts at noon on a Monday."""

import hashlib
from datetime import timedelta

import pytest

from leaderboard.models import PublishedLayout, PublishedVehicle, Round
from tests.archive.days import next_day
from tests.boards.test_rounds import end
from tests.fixtures import NOON, RACES, refusal

DAY = timedelta(days=1)


def listed(game, query=""):
    return [(each["slug"], each["state"]) for each in game.read(f"events?{query}")["events"]]


def test_an_event_gives_its_open_round_as_it_opened(game):
    PublishedVehicle.objects.create(name="buggy", handling={"thrust": 1200})
    whole, *races = game.event(
        "winter-cup", ["circuit-7", "random-dirt"], repeat="weekly", vehicle="buggy", laps=3
    )
    game.event("winter-cup", ["circuit-8"], title="Winter cup", vehicle="", laps=1)
    assert game.read("events/Winter_Cup") == {
        "slug": "winter-cup",
        "title": "Winter cup",
        "state": "open",
        "schedule": "weekly",
        "date": "2026-09-07",
        "opens_at": "2026-09-07T00:00:00Z",
        "closes_at": "2026-09-14T00:00:00Z",
        "accepts_until": "2026-09-14T00:05:00Z",
        "tracks": ["circuit-7", "random-dirt"],
        "vehicle": "buggy",
        "ruleset": None,
        "laps": 3,
        "boards": races,
        "set": whole,
        "tickets": "optional",
        "seal": None,
    }
    game.wait(days=7)
    later = game.read("events/winter-cup")
    assert (later["tracks"], later["vehicle"], later["laps"]) == (["circuit-8"], None, 1)


def test_the_daily_race_is_an_event_on_a_new_server(game):
    assert listed(game) == [("daily", "open")]
    event, day = game.read("events/daily"), game.read("days/today")
    assert {name: event[name] for name in day} == day
    assert game.read("events/daily/rounds/2020-02-02")["results"]["set"]["total"] == 0
    assert game.read("events/daily/rounds/today")["boards"] == RACES


def test_events_come_open_finish_and_leave_the_list_by_the_clock(game):
    game.event("ring")
    game.event("sprint", opens_at=NOON + DAY, closes_at=NOON + 2 * DAY)
    game.event("called-off", opens_at=NOON + DAY)
    end(game, "called-off")
    assert listed(game) == [("daily", "open"), ("ring", "open"), ("sprint", "coming")]
    coming, ring = game.read("events/sprint"), game.read("events/ring")
    assert (coming["opens_at"], coming["boards"]) == ("2026-09-08T12:00:00Z", [])
    assert (ring["schedule"], ring["closes_at"], ring["accepts_until"]) == ("permanent", None, None)
    assert game.read("events/called-off")["state"] == "finished"
    game.wait(days=1)
    assert listed(game)[1:] == [("sprint", "open"), ("ring", "open")]
    boards = game.read("events/sprint")["boards"]
    game.wait(days=1)
    assert listed(game, "state=finished") == [("sprint", "finished")]
    game.wait(days=30)
    end(game, "ring")
    assert listed(game)[1:] == [("ring", "finished")]
    assert game.read("events/sprint")["boards"] == boards == ["event-sprint-2026-09-08-race1"]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Auckland", "America/Los_Angeles"])
def test_the_list_foretells_rounds_that_are_due_and_stores_none(game, settings, zone):
    for repeat in ("daily", "weekly", "monthly"):
        game.event(f"{repeat}-cup", repeat=repeat)
    game.event("changed", repeat="weekly")
    game.event("changed", repeat="monthly")
    game.event("later", opens_at=NOON + 3 * DAY)
    settings.RALLY_TIME_ZONE = zone
    for days in (0.6, 7, 40):
        game.wait(days=days)
        stored = Round.objects.exclude(event="daily").count()
        foretold = game.read("events")["events"]
        assert Round.objects.exclude(event="daily").count() == stored
        for each in foretold:
            assert each.items() <= game.read(f"events/{each['slug']}").items()


def test_the_list_is_paged_with_few_queries(game, django_assert_max_num_queries):
    slugs = [f"cup-{number:02}" for number in range(12)]
    for slug in slugs:
        game.event(slug, repeat="weekly")
    game.wait(days=7)
    game.board("today-set")
    with django_assert_max_num_queries(3):
        first = game.read("events?limit=7")
    game.event("cup-05", hidden=True)
    second = game.read(f"events?limit=6&cursor={first['next']}")
    assert [each["slug"] for each in first["events"] + second["events"]] == ["daily", *slugs]
    assert (first["total"], second["next"]) == (13, None)
    assert refusal(game.get("events?cursor=what")) == (400, "bad_cursor")


def test_a_hidden_event_is_in_no_reply(game):
    game.event(repeat="daily", hidden=True)
    assert listed(game) == [("daily", "open")]
    for path in ("", "/rounds", "/rounds/today", "/seals"):
        assert game.get(f"events/cup{path}").json() == game.get(f"events/nope{path}").json()
        assert refusal(game.get(f"events/cup{path}")) == (404, "not_found")


def test_past_rounds_are_listed_with_their_winners_and_named_by_any_date(game):
    for name in ("Ada", "Bo", "Cy"):
        game.score(game.player(name), 30_000, game.event(repeat="weekly")[1])
        next_day(game, 7)
    first = game.read("events/cup/rounds?limit=2")
    second = game.read(f"events/cup/rounds?limit=2&cursor={first['next']}")
    past = first["rounds"] + second["rounds"]
    assert [each["set"]["winner"]["player"]["name"] for each in past] == ["Cy", "Bo", "Ada"]
    assert second["next"] is None
    one = game.read("events/cup/rounds/2026-09-16")
    assert (one["date"], one["state"], one["results"]) == ("2026-09-14", "finished", past[1])
    assert refusal(game.get("events/cup/rounds/2026-09-06")) == (404, "not_found")
    assert refusal(game.get("events/cup/rounds/2026-10-05")) == (404, "not_open_yet")
    assert refusal(game.get("events/cup/rounds?cursor=x")) == (400, "bad_cursor")


def test_a_later_date_of_the_open_round_names_it_but_not_its_boards(game):
    game.event(repeat="weekly")
    game.wait(days=2)
    for day in ("2026-09-09", "2026-09-13"):
        assert game.read(f"events/cup/rounds/{day}")["date"] == "2026-09-07"
        response = game.get(f"boards/event-cup-{day}-race1")
        assert refusal(response) == (404, "not_found")
        assert "is in the round of 2026-09-07" in response.json()["detail"]
    assert refusal(game.get("events/cup/rounds/2026-09-14")) == (404, "not_open_yet")


def test_a_board_without_its_prefix_is_told_how_an_events_id_starts(game):
    assert "starts with event-" in game.get("boards/cup-race1").json()["detail"]


def test_the_hashes_of_coming_rounds_match_their_secrets(game, settings):
    settings.RALLY_SEALED = True
    game.event("cup", repeat="weekly")
    game.event("sprint", opens_at=NOON + 7 * DAY)
    game.event("plain", ["circuit-7"], repeat="weekly")
    hashes = {slug: game.read(f"events/{slug}/seals")["seals"] for slug in ("cup", "sprint")}
    assert [len(each) for each in hashes.values()] == [7, 1]
    assert game.read("events/plain/seals") == {"seals": []}
    assert game.read("events/sprint")["seal"] is None
    game.wait(days=7)
    for slug, (first, *_) in hashes.items():
        seal = game.read(f"events/{slug}")["seal"]
        assert first == seal | {"secret": None}
        assert hashlib.sha256(seal["secret"].encode()).hexdigest() == first["sha256"]
    assert game.read("events/sprint/seals") == {"seals": []}


def test_published_tracks_and_vehicles_are_listed_for_rooms(game):
    cells = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [2, 2], [1, 2], [0, 2], [0, 1]]
    PublishedLayout.objects.create(name="quarry", layout={"type": "tiles", "cells": cells})
    PublishedLayout.objects.create(name="ring", layout={"type": "spline", "points": []})
    PublishedVehicle.objects.create(name="buggy", handling={"thrust": 1200})
    quarry = {"name": "quarry", "id": "track-quarry", "kind": "dirt"}
    assert game.read("tracks?limit=1") == {"tracks": [quarry], "next": "quarry"}
    assert [each["kind"] for each in game.read("tracks?cursor=quarry")["tracks"]] == ["circuit"]
    [buggy] = game.read("vehicles")["vehicles"]
    room = game.post("rooms", {"track": quarry["id"], "vehicle": buggy["name"]}, game.player())
    assert game.read(f"tracks/{room.json()['track']}")["vehicle"] == buggy["handling"]
