import pytest
from django.db import connection

from leaderboard.infra import sql
from tests.fixtures import RACE1, RACES, SET
from tests.pages.reading import visit

MOST_STATEMENTS = 70  # counting each BEGIN


@pytest.fixture
def statements(game, monkeypatch):
    """Counts the statements that a page runs, once this process's caches are warm."""
    seen, run = [], sql.run

    def through_django(execute, statement, *rest):
        seen.append(statement)
        return execute(statement, *rest)

    def past_django(statement, *params, **options):
        seen.append(statement)
        return run(statement, *params, **options)

    if connection.vendor == "postgresql":
        monkeypatch.setattr(sql, "run", past_django)

    def count(path):
        visit(game, path)
        seen.clear()
        with connection.execute_wrapper(through_django):
            visit(game, path)
        return len(seen)

    return count


def test_more_players_cost_no_more_queries(game, statements):
    me = game.player("Ada", "FI")
    room = game.post("rooms", {}, me).json()

    def add_rivals(count):
        for _ in range(count):
            rival = game.player(country="FI")
            game.post(f"rooms/{room['code']}/players", by=rival)
            for board in (*RACES, room["board"]):
                game.score(rival, 30_000 + 100 * rival.id % 5000, board)

    def counts(paths):
        return {path: statements(path) for path in paths}

    lap, *_ = (game.score(me, 20_000, race) for race in RACES)
    paths = [
        f"/?me={me.id}",
        f"/boards/{RACE1}?me={me.id}&name=Ada&country=FI",
        f"/boards/{SET}",
        f"/laps/{lap}",
        f"/players/{me.id}",
        f"/rooms/{room['code']}",
        "/archive",
    ]
    add_rivals(5)
    few = counts(paths)
    add_rivals(20)
    assert counts(paths) == few
    assert 0 < max(few.values()) <= MOST_STATEMENTS, few


def test_more_days_cost_no_more_queries(game, statements):
    me, counts = game.player(), set()
    for _ in range(3):
        for board in game.read("days/today")["boards"]:
            game.score(me, 30_000, board)
            game.score(game.player(), 31_000, board)
        game.wait(days=1)
        game.work()
        game.work("slow")
        counts.add(tuple(map(statements, ("/archive", "/championship", f"/players/{me.id}"))))
    assert len(counts) == 1
    assert max(*counts) <= MOST_STATEMENTS
