"""The pages of events. The game starts at noon on a Monday."""

from datetime import timedelta

from leaderboard.models import PublishedVehicle
from tests.archive.days import next_day
from tests.boards.test_rounds import end
from tests.fixtures import NOON
from tests.pages.reading import link, rows, visit, words
from tests.pages.test_queries import statements  # noqa: F401 (a fixture)

DAY = timedelta(days=1)
TWO = ["circuit-7", "random-dirt"]


def is_unchanged(game, path, change):
    """Whether a browser that had the page before `change` is told to keep it."""
    etag = game.client.get(path)["ETag"]
    change()
    return game.client.get(path, HTTP_IF_NONE_MATCH=etag).status_code == 304


def test_the_front_page_shows_a_few_events_at_no_cost_in_queries(game, statements):  # noqa: F811
    assert "/events/" not in visit(game, "/")
    before = statements("/")
    game.event("secret", hidden=True)
    for number in range(5):
        game.event(f"ring-{number}")
    game.event("sprint", title="<b>Sprint</b>", closes_at=NOON + timedelta(hours=1))
    page = visit(game, "/")
    assert (page.count('class="card event"'), link(page, "See all 6")) == (4, "/events")
    assert link(page, "Race in <b>Sprint</b>") == "/play?board=event-sprint-2026-09-07-race1"
    assert "<b>Sprint" not in page
    assert statements("/") == before
    assert is_unchanged(game, "/", lambda: game.wait(minutes=59))
    assert not is_unchanged(game, "/", lambda: game.wait(minutes=1))
    assert "Sprint" not in visit(game, "/")


def test_the_list_groups_events_and_is_paged(game):
    game.event("later", opens_at=NOON + DAY)
    game.event("over")
    game.event("secret", hidden=True)
    end(game, "over")
    text = words(visit(game, "/events"))
    order = ["Open now", "Daily race", "Coming up", "Later", "Recently finished", "Over"]
    assert sorted(order, key=text.index) == order
    assert "Secret" not in text
    visit(game, "/events/secret", 404)
    assert game.client.get("/events/daily")["Location"] == "/"
    for number in range(23):
        game.event(f"soon-{number}", opens_at=NOON + DAY / 2)
    rest = visit(game, link(visit(game, "/events"), "More events"))
    assert (rest.count('class="card event"'), link(rest, "More events")) == (2, None)


def test_an_events_page_has_its_rules_leaders_set_and_past_rounds(game):
    PublishedVehicle.objects.create(name="dune-buggy", handling={"thrust": 1200})
    for name in ("Ada", "Bo"):
        next_day(game, 7)
        whole, *races = game.event(tracks=TWO, repeat="weekly", vehicle="dune-buggy", laps=3)
        assert "Nobody has finished both" in visit(game, "/events/cup")
        player = game.player(name)
        for race in races:
            game.score(player, 30_000, race)
    page = visit(game, "/events/cup")
    assert "Vehicle Dune buggy Laps 3 Tracks 2 thrust \N{MULTIPLICATION SIGN}1.2" in words(page)
    assert "Your two best times" in page
    assert rows(page) == ["1 Bo 0:30.000"] * 2 + ["1 Bo 1:00.000", "14 Sep 2026 Ada 1:00.000"]
    assert link(page, "14 Sep 2026") == "/boards/event-cup-2026-09-14-set"
    assert f'data-boards="{whole} {races[0]} {races[1]}"' in page
    assert all(f"/play?board={race}" in page for race in races)
    assert is_unchanged(game, "/events/cup", lambda: game.wait(minutes=1))
    assert not is_unchanged(game, "/events/cup", lambda: game.event(tracks=TWO, title="New"))


def test_a_coming_event_shows_only_the_tracks_that_are_known(game):
    game.event(tracks=TWO, opens_at=NOON + DAY)
    page = visit(game, "/events/cup")
    assert (page.count("minimap.svg"), "/play?" in page) == (1, False)
    assert 'datetime="2026-09-08T12:00:00+00:00"' in page
    end(game)
    assert "never held" in visit(game, "/events/cup")


def test_a_permanent_board_has_no_countdown_set_or_other_rounds_until_it_is_ended(game):
    whole, race = game.event("ring", ["circuit-7"])
    game.score(game.player(), 30_000, race)
    board = f"/boards/{race}"
    for path in ("/events/ring", board):
        page = visit(game, path)
        assert "<title>Ring · Rally" in page
        assert not any(part in page for part in ("<time", "The set", "Round before", "9000"))
    assert game.client.get(f"/boards/{whole}?country=FI")["Location"] == f"{board}?country=FI"
    assert not is_unchanged(game, board, lambda: game.event("ring", ["circuit-7"], title="Oval"))
    assert not is_unchanged(game, board, lambda: end(game, "ring"))
    assert link(visit(game, "/events/ring"), "Practise") == f"/play?track={race}"
    next_day(game)
    file = link(visit(game, board), "laps, to check")
    assert game.client.get(file).getvalue().endswith(b'{"type":"end"}\n')
    game.event("ring", ["circuit-7"], hidden=True)
    assert "/events/ring" not in visit(game, board)


def test_a_board_has_a_tab_for_each_race_and_leads_to_the_rounds_beside_it(game):
    game.event(tracks=["random-dirt"] * 10, repeat="weekly")
    game.event(tracks=TWO)
    game.wait(days=7)
    page = visit(game, "/boards/event-cup-2026-09-07-race10")
    assert "<title>Cup, race 10, 7 September 2026 · Rally" in page
    assert link(page, "Race 9") == "/boards/event-cup-2026-09-07-race9"
    assert link(page, "Round before") is None
    assert link(page, "Round after") == "/boards/event-cup-2026-09-14-race2"
    assert "finished all ten races" in visit(game, link(page, "The set"))
    later = visit(game, link(page, "Round after"))
    assert link(later, "Round before") == "/boards/event-cup-2026-09-07-race2"
    assert link(later, "Round after") is None


def test_a_lap_names_its_event_and_is_on_its_players_page(game):
    ada, (_, race) = game.player(), game.event(laps=2)
    lap = game.race(ada, race)
    assert link(visit(game, f"/laps/{lap['id']}"), "Cup") == f"/boards/{race}"
    assert link(visit(game, f"/players/{ada.id}"), "Cup · Race 1").startswith(f"/boards/{race}?")
    game.event(laps=2, hidden=True)
    assert "Cup" not in visit(game, f"/players/{ada.id}")
