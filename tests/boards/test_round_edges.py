"""Rounds around an end, a restart or a change of zone. The game starts at noon on a Monday."""

from datetime import UTC, datetime, timedelta

import pytest

from leaderboard.boards import rounds
from leaderboard.events import operations
from leaderboard.models import Event, Round
from tests.fixtures import NOON


def operate(game, operation):
    game.wait(minutes=1)
    operation(Event.objects.get(slug="cup"), "Operator", game.now)


def test_a_permanent_board_keeps_its_id_when_its_event_goes_on_to_repeat(game):
    whole, race = game.event(tracks=["circuit-1"])
    game.score(game.player("Ada"), 30_000, race)
    operate(game, operations.end)
    game.event(tracks=["circuit-2"], repeat="weekly")
    operate(game, operations.restart)

    for _ in ("from SQL", "from the cache"):
        assert game.names(race) == game.names(whole) == ["Ada"]
    assert game.race(game.player(), race)["board"] == race  # in its grace
    [weekly] = game.read("events/cup")["boards"]
    assert game.read(f"boards/{weekly}")["track"] == "circuit-2"


@pytest.mark.parametrize("repeat", ["daily", "weekly", "monthly"])
def test_a_request_from_just_before_a_restart_opens_no_round_of_its_own(game, repeat):
    game.event(repeat=repeat)
    for count in (2, 3, 4):
        operate(game, operations.end)
        operate(game, operations.restart)
        late = rounds.current_round("cup", game.now - timedelta(milliseconds=1))
        assert late == rounds.current_round("cup", game.now)
        assert Round.objects.filter(event="cup").count() == count


def test_a_round_after_a_restart_opens_no_earlier_than_its_period(game):
    game.event(repeat="weekly")
    operate(game, operations.end)
    game.wait(days=9)
    operate(game, operations.restart)
    assert game.read("events/cup")["opens_at"] == "2026-09-14T00:00:00Z"


@pytest.mark.parametrize(
    ("repeat", "date", "closes_at"),
    [
        ("daily", "2026-09-08", "2026-09-09T04:00:00Z"),
        ("weekly", "2026-09-14", "2026-09-21T04:00:00Z"),
        ("monthly", "2026-10-01", "2026-11-01T04:00:00Z"),
    ],
)
def test_a_move_west_lengthens_the_next_round_and_adds_none(
    game, settings, repeat, date, closes_at
):
    first = game.board(game.event(repeat=repeat)[1])
    settings.RALLY_TIME_ZONE = "America/New_York"
    game.clock.move_to(first.closes_at + timedelta(minutes=1))
    second = game.read("events/cup")
    assert (second["date"], second["closes_at"]) == (date, closes_at)
    assert datetime.fromisoformat(second["opens_at"]) == first.closes_at


def test_an_end_also_closes_a_round_that_a_faster_clock_has_opened(game):
    game.event(repeat="daily")
    midnight = datetime(2026, 9, 8, tzinfo=UTC)
    rounds.current_round("cup", midnight)
    operations.end(Event.objects.get(slug="cup"), "Operator", midnight - timedelta(seconds=1))
    game.clock.move_to(NOON + timedelta(days=1))
    assert game.read("events/cup")["state"] == "finished"
    assert game.post("boards/event-cup-2026-09-08-race1/tickets").status_code == 409


def test_a_hidden_event_that_has_no_boards_yet_does_not_say_when_it_opens(game):
    game.event(opens_at=NOON + timedelta(days=1), hidden=True)
    hidden, unknown = (game.get(f"boards/event-{slug}-race1").json() for slug in ("cup", "none"))
    assert (hidden["code"], hidden["detail"]) == (unknown["code"], unknown["detail"])
