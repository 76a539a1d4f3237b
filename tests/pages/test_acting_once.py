"""The second press comes once the first has changed what is under the pointer."""

import pytest
from playwright.sync_api import expect

from tests.pages.signing_in import open_account


@pytest.fixture
def writes(page):
    """The API requests that would change something. The page's timers stand still."""
    sent = []
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    page.on("request", lambda request: is_write(request) and sent.append(request.method))
    return sent


def is_write(request):
    return request.method != "GET" and "/api/v1/" in request.url


def press(page, button):
    """Clicks a button, and returns a function that clicks the same spot as a finger would."""
    button.scroll_into_view_if_needed()
    box = button.bounding_box()

    def again():
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        # After a round trip, any request that the click makes is on its way.
        page.evaluate("Promise.allSettled([fetch('/favicon.ico')]).then(() => {})")

    again()
    return again


def test_follow_is_not_undone_by_a_second_click_but_by_a_later_one(site, page, writes):
    site.sign_in(page, site.player())
    page.goto(f"{site.url}/players/{site.player().id}")
    again = press(page, page.locator("#follow"))
    expect(page.locator("#follow")).to_have_text("Unfollow")
    again()
    assert writes == ["PUT"]
    page.clock.run_for(1000)
    again()
    expect(page.locator("#follow")).to_have_text("Follow")


@pytest.mark.parametrize("button", [".revoke", ".unfollow"])
def test_the_row_that_slides_under_the_pointer_stays(site, page, writes, button):
    me = site.player()
    for _ in range(3):
        site.call("POST", "devices", site.call("POST", "players/me/device-codes", by=me))
        site.call("PUT", f"players/me/follows/{site.player().id}", by=me)
    page.set_viewport_size({"width": 1280, "height": 1600})
    open_account(site, page, me)
    again = press(page, page.locator(button).first)
    expect(page.locator(button)).to_have_count(2)
    again()
    expect(page.locator(button)).to_have_count(2)
    assert writes == ["DELETE"]


def test_a_click_while_a_new_room_loads_makes_no_second_room(site, page, writes):
    site.sign_in(page, site.player())
    page.goto(f"{site.url}/rooms")
    page.route(f"{site.url}/rooms/*", lambda route: route.fulfill(status=204))  # It stays put.
    with page.expect_response(f"{site.url}/rooms/*"):
        again = press(page, page.get_by_role("button", name="Make a room"))
    page.clock.run_for(1000)
    again()
    assert writes == ["POST"]
