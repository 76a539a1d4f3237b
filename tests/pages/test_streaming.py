"""Pages follow their boards by streams."""

import re

import pytest
from playwright.sync_api import expect

from tests.servers import eventually

# Lists the page's streams, and lets the test hide the page.
WATCH = """
const sources = [];
globalThis.EventSource = class extends EventSource {
    constructor(url) { super(url); sources.push(this); }
};
globalThis.openStreams = () => sources.filter((each) => each.readyState === 1).length;
globalThis.setHidden = (value) => {
    Object.defineProperty(document, "hidden", {value, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
};
"""


@pytest.fixture
def room(site, page):
    """A board that no other test changes."""
    page.context.add_init_script(WATCH)
    maker = site.player()
    return maker, site.call("POST", "rooms", {"seed": 7}, maker)


def streams_of(*pages):
    return [page.evaluate("openStreams()") for page in pages]


def test_a_board_follows_new_laps_without_polling_and_rests_while_hidden(site, page):
    me, asked = site.player(), []
    site.sign_in(page, me)
    page.add_init_script(WATCH)
    page.clock.install()
    page.goto(f"{site.url}/boards/{site.race1}")
    lap = site.race(me)
    expect(page.locator(".my-place")).to_contain_text(f"You are {lap['rank']}", timeout=30_000)

    def is_quiet_for_ten_minutes():
        asked.clear()
        page.clock.fast_forward(600_000)
        page.wait_for_timeout(300)
        return not [url for url in asked if "me=" in url or "/stream" in url]

    page.on("request", lambda request: asked.append(request.url))
    eventually(is_quiet_for_ten_minutes, within_s=20)
    assert streams_of(page) == [1]
    page.evaluate("setHidden(true)")
    assert (streams_of(page), is_quiet_for_ten_minutes()) == ([0], True)
    with page.expect_response(re.compile("me=")) as reply:
        page.evaluate("setHidden(false)")
    assert reply.value.status == 304
    eventually(lambda: streams_of(page) == [1])

    page.get_by_role("link", name="Jump to my row").click()
    expect(page.locator("#found.me")).to_contain_text(me.name)
    expect(page.locator("#found")).to_be_in_viewport()


def test_only_three_front_pages_in_view_hold_a_connection_and_all_of_them_move(site, page):
    me = site.player()
    site.sign_in(page, me)
    page.context.add_init_script(WATCH)
    tabs = [page, *(page.context.new_page() for _ in range(3))]
    for tab in tabs:
        tab.goto(site.url)
    eventually(lambda: streams_of(*tabs) == [0, 1, 1, 1])
    site.race(me)
    for tab in tabs:
        expect(tab.locator("#race-1 .my-place")).to_contain_text("You are", timeout=30_000)
    tabs[-1].evaluate("setHidden(true)")
    eventually(lambda: streams_of(*tabs) == [1, 1, 1, 0])


FOLLOW = """async (board) => {
    const { client } = await import("/static/site/session.js");
    globalThis.heard = [];
    client.follow(board, ({ total }) => heard.push(total), ({ code }) => heard.push(code));
}"""


@pytest.mark.parametrize("fault", ["dropped", "refused"])
def test_the_client_gets_over_a_stream_that_is(site, page, room, console_errors, fault):
    maker, made = room

    def spoil(route):
        if fault == "refused":
            route.fulfill(status=503, json={})
        else:
            route.fulfill(response=route.fetch(url=f"{route.request.url}&once=true"))

    page.clock.install()
    page.goto(f"{site.url}/rooms")
    page.route("**/stream?*", spoil, times=1)
    page.evaluate(FOLLOW, made["board"])
    eventually(lambda: page.evaluate("heard") == [0])
    page.clock.fast_forward(5000)
    eventually(lambda: streams_of(page) == [1])
    site.race(maker, made["board"])
    eventually(lambda: page.evaluate("heard.at(-1)") == 1)
    assert all("503" in error for error in console_errors)
    console_errors.clear()


def test_the_client_says_why_a_board_cannot_be_followed(site, page, console_errors):
    page.goto(f"{site.url}/rooms")
    page.evaluate(FOLLOW, [site.race1, "room-AAAAAAA"])
    eventually(lambda: page.evaluate("heard") == ["not_found"])
    assert all("404" in error for error in console_errors)
    console_errors.clear()
