import html
import re

from leaderboard.pages.wording import clock
from tests.fixtures import RACE2
from tests.pages.reading import link, visit, words


def ghosts(markup):
    """The laps that the viewer is given, in order."""
    return re.findall('(?:data-ghost|option value)="/api/v1/laps/([^/]*)/ghost"', markup)


def test_a_verified_lap_shows_its_place_splits_and_rivals(game):
    quick = game.race(game.player("Quick"), skill=0.9)
    slow = game.race(game.player("Slow"), skill=0.2)
    page = visit(game, f"/laps/{slow['id']}")
    assert "verified Slow · 2nd of 2" in words(page)
    assert f"Checkpoint 1 {clock(slow['splits_ms'][0])}" in words(page)
    assert re.search(f"Finish [0-9:.]+ {clock(slow['time_ms'])}", words(page))
    assert ghosts(page) == [slow["id"], quick["id"]]
    assert link(page, "Beat it") == f"/play?board={slow['board']}&vs={slow['id']}"


def test_any_lap_of_the_track_can_be_chosen_by_name_id_or_link(game):
    ada, bo = game.player("Ada"), game.player("Bo")
    mine, old, best = (game.score(*each) for each in ((ada, 30_000), (bo, 40_000), (bo, 35_000)))
    for typed, expected in ((" bo ", best), (old, old), (f"https://x.example/laps/{old}/", old)):
        assert ghosts(visit(game, f"/laps/{mine}?vs={typed}"))[1] == str(expected)


def test_a_lap_that_cannot_be_compared_is_explained(game):
    ada = game.player("Ada")
    mine, elsewhere = game.score(ada, 30_000), game.score(ada, 30_000, RACE2)
    for typed, problem in (
        (elsewhere, "another track"),
        (game.enter(ada, 29_000), "has no replay"),
        ("Nobody", "whole name of a player"),
        ("//[", "whole name of a player"),
    ):
        page = visit(game, f"/laps/{mine}?vs={typed}")
        assert problem in page
        assert ghosts(page) == [str(mine)]


def test_a_pending_lap_waits_and_a_rejected_one_says_why(game):
    lap = game.send(game.player(), {"inputs": [[60, 0, 1]], "time_ms": 1000})
    assert 'data-refresh-s="1"' in visit(game, f"/laps/{lap}")
    game.work()
    page = visit(game, f"/laps/{lap}")
    assert game.read(f"laps/{lap}")["detail"] in html.unescape(page)
    assert "data-refresh-s" not in page
    assert not ghosts(page)


def test_a_lap_of_several_shows_each_ones_time_and_marks_the_best(game):
    lap = game.race(game.player(), game.event(laps=3)[-1])
    text = words(visit(game, f"/laps/{lap['id']}"))
    best = lap["lap_times_ms"].index(lap["best_lap_ms"]) + 1
    assert f"Lap 1 {clock(lap['lap_times_ms'][0])}" in text
    assert f"Lap {best} (best) {clock(lap['best_lap_ms'])}" in text
    assert re.search(f"End of lap 2 [0-9:.]+ {clock(lap['splits_ms'][3])} Checkpoint 1 ", text)
