"""The game under two thumbs, on small screens."""

import pytest
from playwright.sync_api import expect

from leaderboard.replay.inputs import THROTTLE

pytestmark = pytest.mark.embedded

SCREENS = [(320, 568), (390, 844), (568, 320), (844, 390)]


@pytest.fixture
def touch(seat):
    screen = seat.page.context.new_cdp_session(seat.page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})

    def send(kind, finger, selector):
        box = seat.page.locator(selector).bounding_box()
        point = {"id": finger, "x": box["x"] + 20, "y": box["y"] + 20}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})

    return send


def boxes_on_each_screen(page, *selectors):
    found = []
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        found.append([page.locator(selector).bounding_box() for selector in selectors])
    return found


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_the_tools_take_a_tap_while_gas_is_held(seat, touch):
    seat.open("?track=circuit-12345").start()
    touch("touchStart", 0, "[data-control=throttle]")
    seat.wait(2000)
    for tool in ("#ghosts", "#restart"):
        touch("touchStart", 1, tool)
        touch("touchEnd", 1, tool)
    seat.wait(1)
    assert (seat.text("timer"), seat.text("countdown")) == ("0:00.000", "3")
    assert seat.page.get_attribute("#ghosts", "aria-pressed") == "false"


def test_nothing_covers_the_position_and_the_result_is_not_under_the_thumbs(seat, site, touch):
    page = seat.without_tickets().page
    site.sign_in(page, site.player())
    seat.open("?board=today-race2").start()
    seat.drive([[90, 0, THROTTLE]])
    page.evaluate("document.getElementById('position').textContent = '31st of 33'")
    for *shown, tools, minimap in boxes_on_each_screen(
        page, ".timing", "#position", ".tools", "#minimap"
    ):
        assert not any(overlap(each, tools) or overlap(each, minimap) for each in shown)
    controls = boxes_on_each_screen(page, *(f"[data-control={each}]" for each in seat.KEYS))

    seat.restart()
    seat.race(seed=12)
    expect(page.locator("#verdict")).to_contain_text("Verified")
    page.emulate_media(reduced_motion="reduce")
    results = boxes_on_each_screen(page, "#result", "#again")
    for (card, again), keys in zip(results, controls, strict=True):
        assert again["y"] + again["height"] <= card["y"] + card["height"]
        assert not any(overlap(card, key) for key in keys)
