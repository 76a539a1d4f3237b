from leaderboard.pages import championship, player
from tests.fixtures import RACES
from tests.pages.reading import link, pointed_at, rows, visit, words


def close_the_day(game):
    game.wait(days=1)
    game.work()
    game.work("slow")


def test_the_championship_counts_closed_days_and_pages(game, monkeypatch):
    monkeypatch.setattr(championship, "ROWS", 2)
    for n, name in enumerate(["Ada", "Bo", "Cy"]):
        game.score(game.player(name), 30_000 + n)
    assert "All to race for" in visit(game, "/championship")
    close_the_day(game)
    first = visit(game, "/championship")
    assert rows(first) == ["1 Ada 1 1 100", "2 Bo 1 0 80"]
    assert rows(visit(game, link(first, "Lower"))) == ["3 Cy 1 0 70"]
    assert link(first, "Week after") is None
    before = visit(game, link(first, "Week before"))
    assert "Nobody set a time that week" in before
    assert rows(visit(game, link(before, "Week after"))) == rows(first)


def test_a_players_page_shows_streaks_and_history(game, monkeypatch):
    monkeypatch.setattr(player, "ROWS", 2)
    ada = game.player("Ada", "FI")
    assert "No results" in visit(game, f"/players/{ada.id}")
    for day in (7, 8, 10):
        game.clock.move_to(game.now.replace(day=day))
        lap = game.score(ada, 30_000 + day, f"2026-09-{day:02}-race2")
    page = visit(game, f"/players/{ada.id}")
    assert "Finland" in page
    assert "Streak 1 day Best streak 2 days Races 3 Wins 2" in words(page)
    assert "Race 2 8 Sep 2026 1st of 1 0:30.008" in words(page)
    assert link(page, "0:30.010") == f"/laps/{lap}"
    assert "0:30.007" in visit(game, link(page, "Older"))


def test_the_championship_tells_my_place_and_finds_a_player(game, monkeypatch):
    monkeypatch.setattr(championship, "ROWS", 2)
    players = [game.player(name) for name in ("Ada", "Bo", "The Stig", "Stigma", "Zoë")]
    for n, each in enumerate(players):
        game.score(each, 30_000 + n)
    idle = game.player("Zoe")
    close_the_day(game)
    mine = visit(game, f"/championship?me={players[2].id}")
    assert "You are 3rd of 5 with 70 points" in words(mine)
    assert pointed_at(visit(game, link(mine, "Jump to my row"))).startswith("3 The Stig")
    assert "You have no points" in visit(game, f"/championship?me={idle.id}")
    assert pointed_at(visit(game, "/championship?name=zoe")).startswith("5 Zoë")
    choice = visit(game, "/championship?name=stig")
    assert "Did you mean: Stigma The Stig" in words(choice)
    assert pointed_at(visit(game, link(choice, "Stigma"))).startswith("4 Stigma")
    assert "“ Cy ” has points in this ranking" in words(visit(game, "/championship?name=Cy"))


def test_winning_the_set_is_a_win(game):
    steady = game.player()
    for race in RACES:
        game.score(steady, 31_000, race)
        game.score(game.player(), 30_000, race)
    assert "Wins 0" in words(visit(game, f"/players/{steady.id}"))
    close_the_day(game)
    assert "Races 3 Wins 1 1 set" in words(visit(game, f"/players/{steady.id}"))
    career = game.read(f"players/{steady.id}/career")
    assert (career["wins"], career["set_wins"]) == (0, 1)
