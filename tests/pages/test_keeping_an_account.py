import pytest
from playwright.sync_api import expect

from tests.pages.axe import faults
from tests.pages.signing_in import (
    click,
    decline_recovery_code,
    enter_code,
    open_account,
    take_recovery_code,
    type_name,
)

BLOCK_STORAGE = """
Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Blocked", "SecurityError"); },
});
"""


def expect_signed_in(page, name):
    expect(page.locator("#account-name")).to_have_text(name)


def test_a_code_from_sign_up_brings_a_cleared_browser_back(site, page):
    name = site.name()
    page.goto(f"{site.url}/account")
    type_name(page, name)
    click(page.get_by_role("dialog"), "Get a recovery code")
    with page.expect_download() as download:
        click(page, "Download")
    code = page.get_by_label("It is shown only now").input_value()
    assert code in download.value.path().read_text()
    assert faults(page) == []
    click(page, "Done")
    expect(page.locator("#recovery-state")).to_contain_text("Yours was made")

    page.evaluate("localStorage.clear()")
    page.context.clear_cookies()
    page.reload()
    enter_code(page, code)
    expect_signed_in(page, name)


def test_a_token_that_an_earlier_release_stored_outlasts_storage_until_sign_out(site, page):
    me = site.player()
    page.goto(f"{site.url}/static/site/site.css")
    page.evaluate(
        "(me) => localStorage.setItem(`rally.player ${location.origin}`, JSON.stringify(me))",
        {"id": me.id, "name": me.name, "token": me.token},
    )
    with page.expect_response("**/session"):
        page.goto(f"{site.url}/rooms")
    page.evaluate("localStorage.clear()")
    page.goto(f"{site.url}/account")
    expect_signed_in(page, me.name)

    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Sign out")
    expect(page.get_by_role("dialog")).to_contain_text(f"the only way into {me.name}")
    with page.expect_response("**/session"):
        code = take_recovery_code(page)
    expect(page.locator(".toast")).to_have_text("Signed out.")
    assert page.context.cookies() == []
    assert site.call("POST", "devices", {"code": code})["id"] == me.id


def test_a_browser_that_blocks_storage_keeps_its_player_and_makes_a_room(site, page):
    name = site.name()
    page.add_init_script(BLOCK_STORAGE)
    page.goto(f"{site.url}/account")
    type_name(page, name)
    expect(page.get_by_role("dialog")).to_contain_text("If this browser is cleared")
    decline_recovery_code(page)
    page.goto(f"{site.url}/rooms")
    click(page, "Make a room")
    expect(page.locator("#members .me")).to_contain_text(name)


def test_a_browser_that_keeps_nothing_is_warned(site, page):
    def without_cookies(route):
        reply = site.api.put(route.request.url, headers=route.request.headers)
        site.api.cookies.clear()
        route.fulfill(json=reply.json())

    page.add_init_script(BLOCK_STORAGE)
    page.route("**/session", without_cookies)
    page.goto(f"{site.url}/account")
    type_name(page, site.name())
    expect(page.get_by_role("dialog")).to_contain_text("it will forget you")
    code = take_recovery_code(page)
    page.reload()
    enter_code(page, code)
    expect(page.get_by_role("dialog")).to_contain_text("it will forget you")


@pytest.mark.parametrize("kind", ["device-codes", "recovery-code"])
def test_a_code_that_is_typed_as_a_name_signs_in(site, page, console_errors, kind):
    me = site.player()
    page.goto(f"{site.url}/account")
    type_name(page, site.call("POST", f"players/me/{kind}", by=me)["code"].lower())
    expect_signed_in(page, me.name)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert "400" in console_errors.pop()


def test_a_code_is_entered_while_signed_in_and_the_first_account_is_not_lost(
    site, page, console_errors
):
    first, second = open_account(site, page), site.player()
    click(page, "Enter a code")
    way_back = take_recovery_code(page)
    page.get_by_label("Device code").fill("CF7HK-34QRT")
    click(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("mistyped")
    assert "404" in console_errors.pop()
    assert site.call("GET", "players/me", by=first)["id"] == first.id

    code = site.call("POST", "players/me/device-codes", by=second)["code"]
    page.get_by_label("Device code").fill(code)
    click(page, "Continue")
    expect(page.locator(".toast")).to_have_text(f"You are signed in as {second.name}.")
    expect(page.get_by_role("textbox", name="Name")).to_have_value(second.name)
    assert site.call("POST", "devices", {"code": way_back})["id"] == first.id
