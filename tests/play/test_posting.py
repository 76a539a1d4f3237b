"""What becomes of a lap that the server does not take at once, or does not count."""

from playwright.sync_api import expect

from tests.play.seat import keyboard_runs


def race(seat, board, seed):
    seat.open(f"?board={board}").start()
    seat.drive(keyboard_runs(seat.track, seed=seed))
    seat.finish()


def test_a_room_lap_outlasts_a_failure_to_join(seat, site, console_errors):
    room = site.call("POST", "rooms", {"seed": 12345}, site.player())
    page = seat.without_tickets().page
    site.sign_in(page, site.player())
    page.route("**/rooms/*/players", lambda route: route.fulfill(status=503), times=2)
    race(seat, room["board"], seed=5)
    expect(page.locator("#rank")).to_have_text("1st of 1")
    assert sorted("503" in error for error in console_errors) == [False, True, True]
    console_errors.clear()


def test_a_lap_that_did_not_count_is_not_my_best(seat, site, console_errors):
    page = seat.without_tickets().page
    site.sign_in(page, site.player())
    refusal = {"code": "other_rules", "detail": "Update the game."}
    page.route("**/laps", lambda route: route.fulfill(status=409, json=refusal))
    race(seat, "today-race2", seed=6)
    expect(page.locator("#verdict")).to_contain_text("Not posted")
    expect(page.locator("#targets")).not_to_contain_text("Your best")
    assert ["409" in error for error in console_errors] == [True]
    console_errors.clear()


def test_a_nameless_lap_can_be_posted_on_a_later_visit_with_its_own_ticket(seat, site):
    page = seat.page
    page.route("**/tickets", lambda route: route.fulfill(json={"ticket": "first"}))
    race(seat, "today-race2", seed=7)
    shown = seat.text("result-time")
    page.get_by_text("Not now").click()

    tickets = []

    def strip_ticket(route):
        lap = route.request.post_data_json
        tickets.append(lap.pop("ticket"))
        route.continue_(post_data=lap)

    page.unroute("**/tickets")
    page.route("**/laps", strip_ticket)
    seat.open("?board=today-race2")
    page.get_by_role("button", name=f"Post my {shown}").click()
    page.get_by_label("Your name").fill(site.name())
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("Verified")
    assert (seat.phase, seat.text("result-time"), tickets) == ("finished", shown, ["first"])
    seat.open("?board=today-race2")
    expect(page.locator("#post-early")).to_be_hidden()
