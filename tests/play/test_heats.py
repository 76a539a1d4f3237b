"""Live rooms, in several browsers at once. Each heat takes its few seconds of real time."""

import re

import pytest
from playwright.sync_api import expect

from leaderboard.pages.wording import clock
from tests.pages.axe import faults
from tests.play.seat import GAMEPAD, SMALL
from tests.servers import eventually

pytestmark = pytest.mark.usefixtures("published")

MARKUP = "<img src=x onerror=f()>"
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
WRONG_CLOCK = "{ const { now } = Date; Date.now = () => now() - 3600e3; }"
HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
PRESS_PAD = """async (index) => {
    for (const pressed of [true, false]) {
        pad.buttons[index].pressed = pressed;
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    }
}"""


@pytest.fixture
def maker(site):
    return site.player()


@pytest.fixture
def room(site, maker):
    return site.call("POST", "rooms", {"track": "pocket", "vehicle": "kart"}, maker)


def seconds(time):
    minutes, rest = time.split(":")
    return 60 * int(minutes) + float(rest)


def results_of(site, room):
    """By player, once the heat has ended."""
    (heat,) = site.call("GET", f"rooms/{room['code']}/heats")["heats"]
    return heat["ended_at"] and {result["player"]["id"]: result for result in heat["results"]}


def test_players_ready_up_race_each_other_and_go_on_to_the_rematch(driver, site, maker, room):
    bot = site.player(MARKUP, bot=True)
    ada, bo, visitor = driver(maker).open(room), driver(bot, **PHONE), driver().open(room)
    bo.page.add_init_script(WRONG_CLOCK)
    bo.open(room).page.get_by_role("button", name="Ready").tap()  # It takes a seat too.
    for each in (ada, visitor):
        expect(each.row(bot)).to_contain_text(f"{bot.name} bot ready")
    expect(bo.page.locator("#lobby-status")).to_contain_text("1 of 2 ready")
    expect(bo.page.locator("#start-heat")).to_be_hidden()
    assert faults(ada.page) == []
    ada.page.set_viewport_size(SMALL)
    ada.page.keyboard.press("Enter")

    ada.drive()
    visitor.expect_phase("watching")
    expect(bo.page.locator("#position")).to_have_text("2nd of 2")
    expect(visitor.page.locator("#order li").first).to_contain_text(maker.name)
    bo.connect(False)
    bo.drive()
    expect(bo.page.locator("#verdict")).to_contain_text("Verified")
    expect(bo.page.locator("#lobby-status")).to_contain_text("Reconnecting")
    assert maker.name in bo.page.evaluate("[...labels]")
    bo.connect(True)

    results = eventually(lambda: results_of(site, room))
    assert results[maker.id]["time_ms"] < results[bot.id]["time_ms"]
    assert bo.page.text_content("#result-time") == clock(results[bot.id]["time_ms"])
    for each in (ada, bo, visitor):
        for player in (maker, bot):
            # Whether a lap is late depends on the load, and the table must say so either way.
            result = results[player.id]
            time, points = clock(result["time_ms"]), result["points"]
            shown = f"late {time}0" if result["late"] else f"{time}+{points} {points}"
            expect(each.row(player)).to_contain_text(shown)
            expect(each.row(player)).to_be_visible()
    expect(bo.page.locator("#ready")).to_be_in_viewport(ratio=1)
    assert faults(ada.page) == []
    assert f"{bot.name} (bot)" in visitor.page.evaluate("[...labels]")
    assert ada.page.locator("img[src=x]").count() == 0

    ada.page.get_by_role("button", name="Rematch").dblclick()
    code = eventually(lambda: site.call("GET", f"rooms/{room['code']}")["next"])
    for each in (ada, bo, visitor):
        expect(each.page).to_have_url(f"{site.url}/play?board=room-{code}")
    expect(ada.row(bot)).to_contain_text("online")
    visitor.press("Ready")
    name = visitor.sign_up()
    expect(ada.page.locator("#players")).to_contain_text(f"{name} ready")


def test_a_heat_outlasts_a_hidden_tab_and_a_held_up_lap_is_late(driver, site, maker, room):
    ada, page_reader, held = driver(maker).open(room), driver().page, []
    page_reader.goto(f"{site.url}/rooms/{room['code']}")
    expect(page_reader.locator("#members")).to_contain_text(f"{maker.name} maker online")
    twin = driver(context=ada.page.context).open(room)
    ada.page.route("**/laps?wait=*", lambda route: held.append(route))
    ada.page.evaluate(HIDE, True)
    twin.press("Start heat")
    expect(ada.page).to_have_title(re.compile("Your heat is starting"))
    ada.page.evaluate(HIDE, False)
    ada.drive()
    twin.expect_phase("watching")  # Its player is driving in the other tab.
    twin.page.close()
    ada.page.evaluate(HIDE, True)
    ada.expect_phase("finished")

    latecomer = driver(site.player()).open(room)
    latecomer.expect_phase("watching")
    expect(latecomer.page.locator("#followed")).to_contain_text(maker.name)
    time = ada.page.text_content("#result-time")
    eventually(lambda: seconds(latecomer.page.text_content("#timer")) > seconds(time) + 6)
    ada.page.unroute("**/laps?wait=*")
    expect(ada.page.locator("#late-note")).to_be_visible()
    latecomer.expect_phase("ready")
    expect(latecomer.row(maker)).to_contain_text(f"late {time}")
    expect(page_reader.locator("#heat")).to_contain_text(f"late {time}")
    expect(page_reader.locator("#ranking")).to_contain_text(time)


def test_a_gamepad_starts_and_gives_up_a_heat_and_a_removal_ends_one(
    driver, site, maker, room, console_errors
):
    friend = site.player()
    site.call("POST", f"rooms/{room['code']}/players", by=friend)
    ada, bo = driver(maker), driver(friend).open(room)
    ada.page.add_init_script(GAMEPAD)
    expect(ada.open(room).page.locator("#ready")).to_be_focused()
    bo.press("Race alone")
    for button in (13, 0):  # Down to Start heat, then A.
        ada.page.evaluate(PRESS_PAD, button)
    expect(bo.page.locator("#order li")).to_have_count(2)

    bo.page.reload()
    expect(bo.page.locator("#order li")).to_have_count(2)
    bo.expect_phase("racing")

    site.call("DELETE", f"rooms/{room['code']}/players/{friend.id}", by=maker)
    expect(bo.page.get_by_role("heading", name="You were removed")).to_be_visible()
    ada.page.keyboard.press("r")
    expect(ada.page.locator("#warning")).to_contain_text("give up")
    ada.page.evaluate(
        "for (const _ of [1, 2]) dispatchEvent(new KeyboardEvent('keydown', {key: 'r'}))"
    )
    expect(ada.row(maker)).to_contain_text("no finish")


def test_quick_race_takes_a_name_and_seats_two_strangers_together(driver, site):
    first, newcomer = driver(site.player()), driver()
    first.page.get_by_role("button", name="Quick race").dblclick()
    newcomer.page.goto(site.url)
    newcomer.press("Quick race")
    name = newcomer.sign_up()
    expect(first.page.locator("#players")).to_contain_text(f"{name} online")
    for each in (first, newcomer):
        expect(each.page.locator("#ready")).to_be_focused()
        expect(each.page.locator("#start-heat")).to_be_hidden()
        each.page.keyboard.press("Enter")
    first.expect_phase("racing")
