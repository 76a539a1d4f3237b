import re
from io import BytesIO

import pytest
from PIL import Image

from leaderboard.laps.planning import plan_next_board
from leaderboard.pages import board as board_page
from leaderboard.pages import search
from leaderboard.pages.wording import clock, gap, ordinal
from tests.fixtures import RACE1, RACES, SET, refusal
from tests.pages.reading import link, pointed_at, rows, visit, words

BOARD = f"/boards/{RACE1}"


@pytest.fixture
def field(game, monkeypatch):
    """Seven players a second apart, on pages of three."""
    monkeypatch.setattr(board_page, "ROWS", 3)
    names = ["Ada", "Bo", "Cy", "Dee", "Ed", "Edda", "Edwin"]
    players = [game.player(name, "FI" if n % 2 else "KE") for n, name in enumerate(names)]
    for n, player in enumerate(players):
        game.score(player, 30_000 + 1000 * n)
    return players


def test_times_and_places_are_spelled_as_in_racing():
    assert [clock(ms) for ms in (7, 59_999, 61_050)] == ["0:00.007", "0:59.999", "1:01.050"]
    assert [gap(ms) for ms in (1500, -20)] == ["+1.500", "\N{MINUS SIGN}0.020"]
    assert " ".join(map(ordinal, (1, 2, 3, 11, 22, 113, 1001))) == (
        "1st 2nd 3rd 11th 22nd 113th 1,001st"
    )


def test_an_empty_day_offers_three_races(game):
    today = visit(game, "/")
    assert re.findall(r'href="/play\?board=([^"]*)"', today) == RACES
    assert all(f"/api/v1/tracks/{race}/minimap.svg" in today for race in RACES)
    assert words(today).count("No times yet") == 3
    assert f"Distance {game.read(f'tracks/{RACE1}')['distance']:,}" in words(today)
    assert "8 Sep, 00:00 UTC" in today


def test_today_shows_leaders_the_set_and_my_place(game):
    ada = game.player("Ada")
    for race in RACES:
        game.score(ada, 30_000, race)
    today = visit(game, f"/?me={ada.id}")
    assert rows(today) == ["1 Ada 0:30.000"] * 3 + ["1 Ada 1:30.000"]
    assert words(today).count("You are 1st of 1") == 4


def test_a_board_pages_both_ways_and_keeps_gaps_to_the_leader(game, field):
    first = visit(game, BOARD)
    second = visit(game, link(first, "Slower"))
    assert rows(second)[0] == "4 Dee FI +3.000 0:33.000"
    assert rows(visit(game, link(second, "Faster"))) == rows(first)
    assert link(visit(game, link(second, "Slower")), "Slower") is None


def test_the_country_filter_lasts_through_paging(game, field):
    first = visit(game, f"{BOARD}?country=kenya")
    assert '<option value="KE" selected>' in first
    assert rows(visit(game, link(first, "Slower"))) == ["4 Edwin KE +6.000 0:36.000"]
    assert "No times from Peru" in visit(game, f"{BOARD}?country=PE")


def test_a_player_is_found_however_the_name_is_typed(game, field):
    assert pointed_at(visit(game, f"{BOARD}?name=+ED+")).startswith("5 Ed ")
    assert pointed_at(visit(game, f"{BOARD}?name=edw")).startswith("7 Edwin")
    choice = visit(game, f"{BOARD}?name=e")
    assert "Did you mean: Ed Edda Edwin" in words(choice)
    assert pointed_at(visit(game, link(choice, "Edda"))).startswith("6 Edda")


@pytest.mark.parametrize("query", ["name=Idle", "name=%25", "name=x%00", "around=999999"])
def test_looking_for_someone_without_a_time_shows_the_top(game, field, query):
    game.player("Idle")
    page = visit(game, f"{BOARD}?{query}")
    assert re.search("(starts with .* has a|has no) time in this ranking", words(page))
    assert rows(page)[0].startswith("1 Ada")


def test_my_place_links_to_my_row_and_marks_my_bar(game, field):
    page = visit(game, f"{BOARD}?me={field[5].id}")
    assert "You are 6th of 7 with 0:35.000" in words(page)
    assert pointed_at(visit(game, link(page, "Jump to my row"))).startswith("6 Edda")
    assert re.search('<rect class="mine"[^>]*><title>1 from 0:35.000', page)
    assert sum(map(int, re.findall("<title>([0-9]+) from", page))) == 7


@pytest.mark.parametrize("path", ["/", BOARD])
def test_a_page_is_not_sent_again_until_it_would_differ(game, field, path):
    def changed():
        nonlocal etag
        response = game.client.get(path, HTTP_IF_NONE_MATCH=etag)
        etag = response["ETag"]
        return {200: True, 304: False}[response.status_code]

    etag = ""
    assert changed()
    game.wait(minutes=5)
    assert not changed()
    game.score(field[6], 20_000)
    assert changed()
    assert not changed()
    game.wait(hours=12)
    assert changed()


def test_medal_times_appear_once_they_are_planned(game):
    before = game.client.get(BOARD)
    assert b"medal times are not set yet" in before.content
    while not (medals := game.read(f"boards/{RACE1}")["medals"]):
        plan_next_board(game.now)
    after = visit(game, BOARD, HTTP_IF_NONE_MATCH=before["ETag"])
    assert f"Gold {clock(medals['gold'])}" in words(after)


def test_a_closed_day_is_final_and_offers_practice(game, field):
    game.wait(hours=12)
    assert "may still arrive" in visit(game, BOARD)
    game.wait(hours=1)
    game.work()
    game.work("slow")
    page = visit(game, BOARD)
    for download in ("CSV", "JSON", "rally audit"):
        assert b"Edwin" in game.client.get(link(page, download)).getvalue()
    assert "data-refresh-s" not in page
    assert link(page, "Practise") == f"/play?track={RACE1}"
    assert link(page, "Day after") == "/boards/2026-09-08-race1"
    assert rows(page)[0].startswith("1 Ada")
    assert "Nobody finished all three races" in words(visit(game, f"/boards/{SET}"))


def test_nothing_leads_to_tomorrow(game):
    assert link(visit(game, BOARD), "Day after") is None
    assert "has not opened yet" in visit(game, "/boards/2026-09-08-race1", 404)
    assert refusal(game.get("tracks/2026-09-08-race1/picture.png")) == (404, "not_open_yet")
    assert "/boards/2026-09-08" not in visit(game, "/archive")


def test_bots_are_marked(game):
    bot = game.post("players", {"name": "Pace car", "bot": True}).json()
    game.score(type("Bot", (), bot), 30_000)
    assert rows(visit(game, BOARD)) == ["1 Pace car bot 0:30.000"]


def test_a_link_preview_is_drawn_once_and_new_ones_are_limited(game, settings):
    settings.RALLY_RATE_SCALE = 0.01
    url = re.search('og:image" content="http://testserver/api/v1/([^"]*)', visit(game, BOARD))[1]
    picture = game.get(url)
    assert max(Image.open(BytesIO(picture.content), formats=["PNG"]).size) > 1000
    assert game.get(url).content == picture.content
    assert refusal(game.get("tracks/circuit-1/picture.png")) == (429, "rate_limited")


def test_the_calendar_shows_who_won_each_day(game):
    ada, bo = game.player("Ada"), game.player("Bo")
    for race in RACES:
        game.score(ada, 31_000, race)
        game.score(bo, 30_000, race)
    game.wait(days=25)
    game.work()
    game.work("slow")
    september = visit(game, link(visit(game, "/archive"), "September"))
    assert link(september, "7 Bo 6 times") == f"/boards/{SET}"
    assert "Bo Mon 7 Sep" in words(september)
    assert "September 2026" in visit(game, "/archive?month=2026/9")


def test_a_search_looks_past_similar_names_that_have_no_time(game):
    for number in range(12):
        game.player(f"Al {number}")
    game.score(game.player("Alice"), 30_000)
    assert [found.name for found in search.search_board(game.board(), "al").players] == ["Alice"]


def test_a_search_within_a_country_passes_over_an_exact_name_elsewhere(game):
    for name, country in (("Max", "DE"), ("Maxi", "FI"), ("Mad Max", "FI"), ("Maxim", "DE")):
        game.score(game.player(name, country), 30_000)
    finns = visit(game, f"{BOARD}?name=Max&country=Finland")
    assert "Did you mean: Maxi Mad Max" in words(finns)
    assert "Maxim" not in finns
    assert pointed_at(visit(game, link(finns, "Mad Max"))).startswith("2 Mad Max")
    everyone = visit(game, f"{BOARD}?name=Max")
    assert pointed_at(everyone).startswith("1 Max")
    assert "Also matching: Maxi Maxim Mad Max" in words(everyone)
    assert "cut short" not in everyone + finns


def test_a_list_of_matches_that_is_cut_short_says_so(game, monkeypatch):
    for n in range(11):
        game.score(game.player(f"Max {n:02}", "FI" if n == 10 else "DE"), 30_000)
    assert "Max 09 The list is cut short" in words(visit(game, f"{BOARD}?name=max"))
    # With too many such names to try, a small ranking is still searched in full.
    monkeypatch.setattr(search, "NAMES_TRIED_ON_A_BOARD", 3)
    assert pointed_at(visit(game, f"{BOARD}?name=max&country=FI")).startswith("1 Max 10")
    assert "The list is cut short" in visit(game, f"{BOARD}?name=max&country=DE")
    for n in range(4):
        game.player(f"Ma {n}")
    assert "Too many names match" in visit(game, f"{BOARD}?name=ma")


def test_links_to_other_races_and_days_keep_the_country(game, field):
    page = visit(game, f"{BOARD}?country=finland")
    assert link(page, "Race 2") == f"/boards/{RACES[1]}?country=FI"
    assert link(page, "The set") == f"/boards/{SET}?country=FI"
    assert link(page, "Day before") == "/boards/2026-09-06-race1?country=FI"
    assert link(visit(game, BOARD), "Race 2") == f"/boards/{RACES[1]}"
