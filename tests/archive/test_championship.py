import pytest

from leaderboard.archive import championship
from tests.archive.days import next_day
from tests.fixtures import RACE1, RACE2, RACE3, refusal
from tests.moderation.acting import act


def table(game, week="2026-W37"):
    rows = game.read(f"championships/{week}")["standings"]
    return [(row["rank"], row["player"]["name"], row["points"]) for row in rows]


def test_points_come_from_archived_days_and_moderation_corrects_them(game):
    ada, bo = game.player("Ada"), game.player("Bo")
    cheat = game.score(ada, 30_000)
    game.score(bo, 31_000)
    assert table(game) == []
    next_day(game)
    game.score(bo, 29_000, "2026-09-08-race2")
    assert table(game) == [(1, "Ada", 100), (2, "Bo", 80)]
    next_day(game)
    assert table(game) == [(1, "Bo", 180), (2, "Ada", 100)]
    act(game, "disqualify", cheat)
    assert table(game) == [(1, "Bo", 200)]


def test_equal_points_go_to_the_better_finishes_and_then_to_the_earlier_lap(game, monkeypatch):
    monkeypatch.setattr(championship, "POINTS", (2, 1))
    steady, late, early, unplaced = map(game.player, ("Steady", "Late", "Early", "Unplaced"))
    for race in (RACE1, RACE2):
        game.score(steady, 31_000, race)
    game.score(early, 30_000, RACE2)
    game.score(late, 30_000, RACE1)
    game.score(unplaced, 32_000, RACE1)
    next_day(game)
    assert table(game) == [(1, "Early", 2), (2, "Late", 2), (3, "Steady", 2)]
    page = game.read("championships/today?from_rank=2&limit=1")
    assert (page["total"], [row["rank"] for row in page["standings"]]) == (3, [2])


def test_a_week_runs_from_monday_to_sunday(game):
    ada = game.player("Ada")
    next_day(game, 6)
    game.score(ada, 30_000, "2026-09-13-race3")
    assert not game.read("championships/today")["finished"]
    next_day(game)
    game.score(ada, 30_000, "2026-09-14-race3")
    next_day(game)
    for spelling in ("2026-W37", "2026w37", " 2026 week 37", "2026-09-13", "9 Sep 2026"):
        week = game.read(f"championships/{spelling}")
        assert (week["days"], week["finished"], week["next"]) == (["2026-09-13"], True, "2026-W38")
    assert table(game) == table(game, "today") == [(1, "Ada", 100)]


def test_a_table_is_computed_once_until_a_board_changes(game, django_assert_max_num_queries):
    game.score(game.player("Ada"), 30_000, RACE3)
    next_day(game)
    first = table(game)
    with django_assert_max_num_queries(1):
        assert table(game) == first


@pytest.mark.parametrize(
    ("week", "code"),
    [
        ("2026-W38", "not_open_yet"),
        ("9999-12-31", "not_open_yet"),
        ("2026-W54", "bad_date"),
        ("0000-W01", "bad_date"),
        ("0001-W01", "not_found"),
    ],
)
def test_a_week_without_races_is_refused(game, week, code):
    assert refusal(game.get(f"championships/{week}"))[1] == code
