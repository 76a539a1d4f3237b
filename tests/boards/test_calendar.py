import hashlib
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.models import Board, Round, Seal
from tests.fixtures import MIDNIGHT, RACE1, RACES, clear_caches, refusal


def test_a_day_has_three_races_and_five_minutes_of_grace(game):
    day = game.read("days/today")
    assert (day["date"], day["boards"]) == ("2026-09-07", RACES)
    assert [day[instant] for instant in ("opens_at", "closes_at", "accepts_until")] == [
        "2026-09-07T00:00:00Z",
        "2026-09-08T00:00:00Z",
        "2026-09-08T00:05:00Z",
    ]


@pytest.mark.parametrize("text", ["2026-9-7", "20260907", "2026.09.07", "7 Sep 2026", "TODAY"])
def test_a_date_may_be_spelled_in_other_ways(game, text):
    assert game.read(f"days/{text}")["date"] == "2026-09-07"


def test_an_ambiguous_date_is_refused_with_its_cause(game):
    response = game.get("days/07-09-2026")
    assert refusal(response) == (400, "bad_date")
    assert "more than one date" in response.json()["detail"]


@pytest.mark.parametrize(
    "path", ["days/2026-09-08", "tracks/2026-09-08-race1", "tracks/9999-12-31-race1/minimap.svg"]
)
def test_the_future_is_not_found_and_that_answer_is_not_cached(game, path):
    response = game.get(path)
    assert (*refusal(response), response["Cache-Control"]) == (404, "not_open_yet", "no-store")


def test_a_dated_track_is_cached_for_long_and_todays_is_revalidated(game):
    for tail, kind in (("", "application/json"), ("/minimap.svg", "image/svg+xml")):
        dated, today = game.get(f"tracks/{RACE1}{tail}"), game.get(f"tracks/today-race1{tail}")
        assert (dated.content, dated["Content-Type"]) == (today.content, kind)
        assert ("immutable" in dated["Cache-Control"], today["Cache-Control"]) == (True, "no-cache")
        assert (
            game.get(f"tracks/{RACE1}{tail}", HTTP_IF_NONE_MATCH=dated["ETag"]).status_code == 304
        )


@pytest.mark.parametrize("seed", [-1, 2**30])
def test_a_circuit_seed_out_of_range_is_refused(game, seed):
    assert refusal(game.get(f"tracks/circuit-{seed}")) == (400, "bad_seed")


def test_the_day_turns_at_local_midnight_and_may_last_25_hours(game, settings):
    settings.RALLY_TIME_ZONE = "Europe/Berlin"
    game.clock.move_to(datetime(2026, 10, 24, 22, tzinfo=UTC))
    day = game.read("days/today")
    assert (day["date"], day["closes_at"]) == ("2026-10-25", "2026-10-25T23:00:00Z")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_new_time_zone_moves_only_days_that_have_not_opened(game, settings, zone):
    before = game.read("days/today")
    settings.RALLY_TIME_ZONE = zone
    clear_caches()
    assert game.read("days/today") == before
    game.clock.move_to(MIDNIGHT)
    after = game.read("days/today")
    assert (after["date"], after["opens_at"]) == ("2026-09-08", before["closes_at"])


def test_surfaces_change_only_days_that_have_not_opened(game, settings):
    def surfaces():
        return {tile["surface"] for tile in game.read("tracks/today-race1")["tiles"]}

    assert surfaces() == {"dirt"}
    settings.RALLY_SURFACES = True
    clear_caches()
    assert surfaces() == {"dirt"}
    game.clock.move_to(MIDNIGHT)
    assert len(surfaces()) > 1


def test_a_sealed_day_shows_its_hash_ahead_and_its_secret_on_opening(game, settings):
    assert (game.read("seals")["seals"], game.read("days/today")["seal"]) == ([], None)
    settings.RALLY_SEALED = True
    ahead = game.get("seals")
    assert [seal["date"][-2:] for seal in ahead.json()["seals"]] == [
        f"{n:02}" for n in range(8, 15)
    ]
    assert not any(seal.secret in ahead.text for seal in Seal.objects.all())

    settings.RALLY_SEALED = False  # A published hash is a promise.
    game.clock.move_to(MIDNIGHT)
    secret = game.read("days/today")["seal"]["secret"]
    assert hashlib.sha256(secret.encode()).hexdigest() == ahead.json()["seals"][0]["sha256"]
    assert game.read("tracks/today-race2")["seed"] == f"2026-09-08/race2/{secret}"
    assert game.race(game.player(), "2026-09-08-race2")["status"] == "verified"


OLD_DAY_PATHS = [
    *(f"/api/v1/days/2020-01-01{tail}" for tail in ("", "/laps.jsonl")),
    *(f"/api/v1/tracks/2020-01-01-race1{tail}" for tail in ("", "/minimap.svg")),
    *(
        f"/api/v1/boards/2020-01-01-{board}{tail}"
        for board in ("race2", "set")
        for tail in ("", "/ranking", "/histogram", "/rank?time_ms=9", "/export.csv")
    ),
    "/api/v1/boards/2020-01-01-race1/ghosts",
    "/boards/2020-01-01-race1",
    "/boards/2020-01-01-set",
    "/play?track=2020-01-01-race3",
]


def test_reading_a_day_that_nobody_raced_stores_nothing_and_changes_no_page(game):
    def archive():
        return game.read("months/2020-01"), game.read("championships/2020-01-01")

    player, before = game.player(), archive()
    with CaptureQueriesContext(connection) as queries:
        for path in OLD_DAY_PATHS:
            response = game.client.get(path)
            assert (response.status_code, bool(response.getvalue())) == (200, True), path
        lap = game.lap("2020-01-01-race1")
        assert game.post("tracks/2020-01-01-race1/practice", lap).json()["status"] == "verified"
        late = game.post("boards/2020-01-01-race1/laps", lap, player)
        medal = game.get("boards/2020-01-01-race1/medals/gold/ghost")
    page = game.client.get("/boards/2020-01-01-race1").text
    assert page.partition('class="tabs"')[2].partition("</nav>")[0].count("aria-current") == 1
    assert "has no medals" in page
    assert refusal(late) == (409, "board_closed")
    assert (*refusal(medal), "Retry-After" in medal) == (409, "no_ghost", False)
    assert not [each for each in queries if each["sql"].startswith(("INSERT", "UPDATE"))]
    assert (Round.objects.count(), Board.objects.count(), archive()) == (1, 4, before)


def test_a_day_that_is_first_asked_for_during_its_grace_takes_laps(game):
    game.clock.move_to(MIDNIGHT)
    assert game.race(game.player())["rank"] == 1
