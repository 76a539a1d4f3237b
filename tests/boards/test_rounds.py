"""Rounds of events open and close by the clock. The game starts at noon on a Monday."""

import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard import jobs
from leaderboard.archive.closing import close_rounds
from leaderboard.boards import editions, seals
from leaderboard.boards.opening import open_rounds
from leaderboard.events.editing import editing, end_event
from leaderboard.laps.planning import plan_next_board
from leaderboard.models import Board, Event, Round
from leaderboard.rankings import checking
from tests.fixtures import NOON, refusal
from trackgen.generate import generate
from trackgen.spec import CIRCUIT_SEEDS, circuit_spec
from trackgen.stream import fnv1a


def hours(game, board):
    found = game.read(f"boards/{board}")
    return found["id"], found["opens_at"], found["closes_at"]


def end(game, slug="cup"):
    with editing(game.now):
        end_event(Event.objects.get(slug=slug), game.now)


@pytest.mark.parametrize(
    ("repeat", "first", "second", "third"),
    [
        ("daily", "2026-09-09", "2026-09-10", "2026-09-11"),
        ("weekly", "2026-09-07", "2026-09-14", "2026-09-21"),
        ("monthly", "2026-09-01", "2026-10-01", "2026-11-01"),
    ],
)
def test_a_repeating_event_opens_its_next_round_with_no_job(game, repeat, first, second, third):
    game.wait(days=2)
    game.event(repeat=repeat)
    old = f"event-cup-{first}-race1"
    assert hours(game, "event-cup-race1") == (old, f"{first}T00:00:00Z", f"{second}T00:00:00Z")
    assert refusal(game.get(f"boards/event-cup-{second}-race1")) == (404, "not_open_yet")

    game.clock.move_to(datetime.fromisoformat(f"{second}T00:04:59Z"))
    new = f"event-cup-{second}-race1"
    assert hours(game, "event-cup-race1") == (new, f"{second}T00:00:00Z", f"{third}T00:00:00Z")
    assert game.board(old).spec.seed != game.board(new).spec.seed
    assert game.race(game.player("In time"), old)["rank"] == 1
    game.wait(seconds=1)
    late = game.post(f"boards/{old}/laps", game.lap(old, seed=99), game.player())
    assert (refusal(late), game.names(old)) == ((409, "board_closed"), ["In time"])


def test_a_week_follows_the_servers_time_zone_across_a_change_of_clocks(game, settings):
    settings.RALLY_TIME_ZONE = "Europe/Berlin"
    game.clock.move_to(datetime(2026, 10, 22, tzinfo=UTC))
    _, race = game.event(repeat="weekly")
    assert hours(game, race)[1:] == ("2026-10-18T22:00:00Z", "2026-10-25T23:00:00Z")


def test_a_lap_must_name_the_date_of_a_round_unless_it_is_permanent(game):
    game.event(repeat="weekly")
    undated = game.post("boards/event-cup-race1/laps", game.lap("event-cup-race1"), game.player())
    assert refusal(undated) == (400, "today_in_write")
    assert game.event("ring") == ["event-ring-set", "event-ring-race1"]
    game.wait(days=4000)
    assert game.race(game.player(), "event-ring-race1")["rank"] == 1
    assert hours(game, "Event_Ring_Race1") == ("event-ring-race1", "2026-09-07T12:00:00Z", None)
    assert refusal(game.get("boards/event-ring-race2")) == (404, "not_found")
    assert refusal(game.get("boards/event-other-race1")) == (404, "not_found")


def test_a_dated_event_has_one_round_that_stays_readable(game):
    opens_at, closes_at = NOON + timedelta(hours=1), NOON + timedelta(hours=2)
    assert game.event(opens_at=opens_at, closes_at=closes_at) == []
    assert refusal(game.get("boards/event-cup-race1")) == (404, "not_open_yet")
    game.clock.move_to(opens_at)
    open_rounds(game.now)
    assert Round.objects.get(event="cup").closes_at == closes_at
    game.score(game.player("Ada"), 30_000, "event-cup-2026-09-07-race1")
    game.wait(days=9)
    game.work("slow")
    assert game.names("event-cup-race1") == game.names("event-cup-2026-09-07-set") == ["Ada"]
    assert Round.objects.get(event="cup").archived_at == game.now
    assert Event.objects.get(slug="cup").next_round_at is None


def test_an_edit_does_not_reach_a_round_that_opened_unseen(game):
    game.event(tracks=["circuit-1"], repeat="daily")
    game.wait(days=1)
    _, race = game.event(tracks=["circuit-2"])
    assert game.read(f"boards/{race}")["track"] == "circuit-1"
    game.wait(days=1)
    assert game.read("boards/event-cup-race1")["track"] == "circuit-2"


SCHEDULES = {
    "daily": {"repeat": "daily"},
    "weekly": {"repeat": "weekly"},
    "monthly": {"repeat": "monthly"},
    "dated": {"repeat": "", "closes_at": NOON + timedelta(days=2, hours=1)},
    "permanent": {"repeat": ""},
}


@pytest.mark.parametrize("after", ["daily", "weekly", "monthly", "permanent"])
@pytest.mark.parametrize("before", ["daily", "weekly", "monthly", "dated"])
def test_a_new_schedule_starts_where_the_open_round_ends(game, before, after):
    game.wait(days=2)
    first = game.board(game.event(**SCHEDULES[before])[1])
    assert game.event(**{"closes_at": None} | SCHEDULES[after])[1] == first.name
    game.clock.move_to(first.closes_at)
    second = game.board("event-cup-race1")
    assert (second.opens_at, second.closes_at > game.now) == (first.closes_at, True)
    assert Round.objects.filter(event="cup").count() == 2


def test_an_ended_event_takes_laps_through_the_grace_and_opens_no_more_rounds(game):
    _, race = game.event(repeat="daily")
    player = game.player()
    assert game.post(f"boards/{race}/tickets").status_code == 201
    game.wait(minutes=1)
    end(game)
    assert refusal(game.post(f"boards/{race}/tickets")) == (409, "board_closed")
    assert game.race(player, race)["status"] == "verified"
    game.wait(days=1)
    game.work("slow")
    assert hours(game, "event-cup-race1") == (race, "2026-09-07T00:00:00Z", "2026-09-07T12:01:00Z")


def test_another_process_learns_within_a_second_that_an_event_has_ended(game, monkeypatch):
    _, race = game.event()
    assert hours(game, race)[2] is None
    monkeypatch.setattr(editions, "forget_edition", lambda: None)
    end(game)
    game.wait(seconds=1)
    assert hours(game, race)[2] == "2026-09-07T12:00:00Z"


def test_a_set_sums_ten_races_of_a_quarter_of_an_hour(game):
    whole, *races = game.event(tracks=[f"circuit-{seed}" for seed in range(10)])
    ada, bo = game.player("Ada"), game.player("Bo")
    for race in races:
        assert game.names(whole) == []
        game.score(bo, 900_000, race)
        game.score(ada, 899_999, race)
    first = game.ranking(whole, limit=1)
    [second] = game.ranking(whole, limit=1, cursor=first["next"])["standings"]
    assert (first["standings"][0]["time_ms"], second["time_ms"]) == (8_999_990, 9_000_000)
    assert game.read(f"boards/{whole}/rank?time_ms=8999995")["rank"] == 2
    assert list(checking.differences(game.now)) == []


def test_only_a_track_that_is_never_raced_again_publishes_its_inputs(game):
    _, fresh, reused = game.event(tracks=["random-circuit", "circuit-5"], repeat="daily")
    _, chosen = game.event("open", ["circuit-6"], repeat="daily", publish_inputs=True)
    laps = [game.race(game.player(), race)["id"] for race in (fresh, reused, chosen)]
    assert [game.get(f"laps/{lap}/inputs").status_code for lap in laps] == [403] * 3
    game.wait(days=1)
    close_rounds(game.now)
    assert [game.get(f"laps/{lap}/inputs").status_code for lap in laps] == [200, 403, 200]
    room = game.post("rooms", {"track": fresh}, game.player())
    assert refusal(room) == (400, "malformed")


def test_a_random_track_is_sealed_with_the_secret_whose_hash_was_published(game, settings):
    settings.RALLY_SEALED = True
    game.event(repeat="weekly")
    monday = NOON.date() + timedelta(7)
    promised = seals.coming_commitments(Event.objects.get(slug="cup"), monday)[monday]
    game.wait(days=7)
    *seed, secret = game.read("tracks/event-cup-race1")["seed"].split("/")
    assert seed == ["cup", "2026-09-14", "race1"]
    assert hashlib.sha256(secret.encode()).hexdigest() == promised


@pytest.mark.parametrize(("checks", "status"), [(True, "rejected"), (False, "verified")])
def test_an_event_may_let_two_players_drive_one_path(game, checks, status):
    _, race = game.event(copy_checks=checks)
    game.race(game.player(), race, seed=1)
    assert game.race(game.player(), race, seed=1)["status"] == status


def test_a_track_that_is_raced_again_keeps_its_medals(game):
    game.event(tracks=["circuit-5"], repeat="daily")
    Board.objects.filter(round__event="daily").update(planned_at=game.now)
    assert plan_next_board(game.now)
    medals = game.read("boards/event-cup-race1")["medals"]
    game.wait(days=1)
    open_rounds(game.now)
    Board.objects.filter(round__event="daily").update(planned_at=game.now)
    assert plan_next_board(game.now)
    assert (game.read("boards/event-cup-2026-09-08-race1")["medals"], len(medals)) == (medals, 4)


def test_idle_jobs_ask_no_more_with_many_open_boards(game):
    def queries_of_idle_jobs():
        Board.objects.update(planned_at=game.now)
        for lane in ("fast", "slow"):
            game.work(lane)
        with CaptureQueriesContext(connection) as queries:
            assert not any(job.run(game.now) for job in jobs.JOBS if job.every_s < 60)
        return len(queries)

    player = game.player()
    game.score(player, 30_000)
    few = queries_of_idle_jobs()
    for number in range(12):
        for race in game.event(f"cup-{number}", ["random-dirt"] * 3, repeat="weekly")[1:]:
            game.score(player, 30_000, race)
    assert queries_of_idle_jobs() == few


def test_no_numbered_circuit_is_a_random_one_whose_inputs_become_public(game):
    specs = (game.board(game.event(f"cup-{n}", ["random-circuit"])[1]).spec for n in range(50))
    spec = next(each for each in specs if fnv1a(each.seed) < CIRCUIT_SEEDS)
    assert generate(spec).course != generate(circuit_spec(fnv1a(spec.seed))).course
