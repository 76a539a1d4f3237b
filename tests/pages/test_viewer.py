import re

import pytest
from playwright.sync_api import expect

from leaderboard.pages.wording import clock
from tests.management.test_drive_submit import submit
from tests.servers import eventually


def open_viewer(page):
    page.wait_for_selector(".viewer[data-ready]")


def picture(page):
    return page.evaluate("document.querySelector('.viewer canvas').toDataURL()")


def shown_ms(page):
    minutes, seconds = page.inner_text("[data-part=clock]").split(":")
    return 60_000 * int(minutes) + 1000 * float(seconds)


@pytest.mark.parametrize("on_circuit", [False, True])
def test_scrubbing_to_the_finish_shows_the_gap_between_two_laps(site, page, on_circuit):
    ada, bo, board = site.player(), site.player(), None
    if on_circuit:
        room = site.call("POST", "rooms", {"seed": 3}, ada)
        board = site.call("POST", f"rooms/{room['code']}/players", by=bo)["board"]
    slow, quick = site.race(ada, board, skill=0.2), site.race(bo, board, skill=0.9)
    page.goto(f"{site.url}/laps/{slow['id']}")
    page.get_by_label("A player").fill(bo.name)
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(re.compile("vs="))
    open_viewer(page)
    start = picture(page)
    page.get_by_role("slider").press("End")
    assert picture(page) != start
    assert shown_ms(page) == pytest.approx(slow["time_ms"], abs=0.1)
    behind_s = float(re.fullmatch("(.*) s behind", page.inner_text("[data-part=lead]"))[1])
    assert 1000 * behind_s == pytest.approx(slow["time_ms"] - quick["time_ms"], abs=5.1)
    rival_cells = page.locator("#splits td.rival")
    expect(rival_cells).to_contain_text([clock(split) for split in quick["splits_ms"]])
    expect(rival_cells.last).to_contain_text(f"{(slow['time_ms'] - quick['time_ms']) / 1000:.3f} f")

    page.locator("[data-part=gain] svg").click()  # in its middle, so half way round
    assert shown_ms(page) == pytest.approx(slow["time_ms"] / 2, rel=0.2)
    page.get_by_label("Against").select_option(label="Nobody")
    expect(page.locator("[data-part=gain]")).to_be_hidden()
    expect(rival_cells.last).to_be_hidden()
    expect(page.locator("[data-part=speed] .lap")).to_have_count(1)


def test_the_plots_span_every_lap_of_a_race(server, page):
    game = """
    tracks.paddock.cells = [[0,0], [-1,0], [-2,0], [-2,-1], [-1,-1], [0,-1]]
    events.paddock-cup = { tracks = ["paddock"], laps = 3 }
    """
    server.rally("apply", "-", input=game)
    lap_page = submit("event-paddock-cup-race1", server.url, "--seed", 1).split()[-1]
    page.goto(lap_page)
    open_viewer(page)
    page.get_by_role("slider").press("End")
    finish_ms = shown_ms(page)
    page.locator("[data-part=speed] svg").click()  # in its middle, so on the second lap
    assert shown_ms(page) == pytest.approx(finish_ms / 2, rel=0.15)


def test_a_lap_plays_at_the_chosen_speed_against_a_medal(site, page):
    lap = site.race(site.player())
    eventually(lambda: site.call("GET", f"boards/{site.race1}")["medals"])
    par_ms = site.call("GET", f"boards/{site.race1}")["medals"]["par"]
    page.clock.install(time="2026-09-07T12:00:00")
    page.goto(f"{site.url}/laps/{lap['id']}")
    open_viewer(page)
    page.get_by_label("Against").select_option(f"/api/v1/boards/{site.race1}/medals/par/ghost")
    expect(page.locator("[data-part=gain]")).to_be_visible()
    expect(page.locator("#splits td.rival").last).to_contain_text(clock(par_ms))
    page.get_by_label("Playback speed").select_option("4")
    page.clock.pause_at("2026-09-07T13:00:00")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(500)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(500)
    assert shown_ms(page) == pytest.approx(2000, abs=100)


def test_a_ghost_that_cannot_be_had_is_explained(site, page, console_errors):
    page.route("**/ghost", lambda route: route.fulfill(status=409, json={"detail": "It is gone."}))
    page.goto(f"{site.url}/laps/{site.race(site.player())['id']}")
    expect(page.locator("[data-part=problem]")).to_contain_text("It is gone.")
    assert all("409" in error for error in console_errors)
    console_errors.clear()
