"""The steps by which a person gets into an account in the browser."""

from playwright.sync_api import expect


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_account(site, page, player=None):
    player = player or site.player()
    site.sign_in(page, player)
    page.goto(f"{site.url}/account")
    expect(page.locator("#profile")).to_be_visible()
    return player


def type_name(page, text):
    page.locator("#sign-in").click()
    page.get_by_label("Your name").fill(text)
    click(page, "Continue")


def enter_code(page, code):
    page.locator("#sign-in").click()
    page.get_by_role("button", name="another device").click()
    page.get_by_label("Device code").fill(code)
    click(page, "Continue")


def decline_recovery_code(page):
    offer = page.get_by_role("dialog", name="Keep your account")
    offer.get_by_role("button", name="Not now").click()


def take_recovery_code(page):
    """Accepts the offer that is on screen, and returns the code."""
    click(page.get_by_role("dialog"), "Get a recovery code")
    code = page.get_by_label("It is shown only now").input_value()
    page.get_by_role("button", name="Done").press("Enter")
    return code
