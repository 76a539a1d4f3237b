import json
import re

from playwright.sync_api import expect

from tests.pages.axe import faults

BAN = """
from django.utils.timezone import now
from leaderboard.models import Player
from leaderboard.moderation.actions import moderate
moderate("ban", Player.objects.get(pk={}), "<b>Copied</b> laps", "a test", now())
"""


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_player_changes_their_profile_downloads_it_and_leaves(site, page, console_errors):
    me, other, name = site.player(), site.player(), site.name("<i>New</i> ")
    site.sign_in(page, me)
    page.goto(f"{site.url}/account")
    page.get_by_role("textbox", name="Name").fill(other.name.lower())
    click(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Another player has the name")
    assert "409" in console_errors.pop()

    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_label("Country").select_option(label="Kenya")
    click(page, "Save")
    expect(page.locator("#account-name")).to_have_text(name)
    assert site.call("GET", f"players/{me.id}")["country"] == "KE"

    with page.expect_download() as download:
        click(page, "Download my data")
    assert name in str(json.loads(download.value.path().read_text()))

    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Delete my account")
    expect(page.get_by_text("Nobody is signed in here")).to_be_visible()
    assert site.api.get(f"players/{me.id}").status_code == 404
    assert faults(page) == []


def test_a_second_device_is_added_and_revoked(site, page, browser):
    me = site.player()
    site.sign_in(page, me)
    page.goto(f"{site.url}/account")
    click(page, "Add a device")
    expect(page.locator("#device-code")).to_be_visible()
    with browser.new_context() as context:
        second = context.new_page()
        second.goto(f"{site.url}/account")
        second.locator("#sign-in").click()
        second.get_by_role("button", name="another device").click()
        second.get_by_label("Device code").fill(page.inner_text(".secret").lower())
        click(second, "Continue")
        expect(second.locator("#account-name")).to_have_text(me.name)

        page.reload()
        click(page, "Revoke")
        expect(page.locator("#tokens li")).to_have_count(1)
        second.reload()
        expect(second.get_by_text("Nobody is signed in here")).to_be_visible()


def test_a_followed_player_appears_beside_the_ranking(site, page):
    rival = site.player("<b>Rival</b> ")
    site.race(rival)
    site.sign_in(page, site.player())
    page.goto(f"{site.url}/players/{rival.id}")
    click(page, "Follow")
    expect(page.locator("#follow")).to_have_text("Unfollow")
    page.reload()
    expect(page.locator("#follow")).to_have_text("Unfollow")
    page.goto(f"{site.url}/boards/{site.race1}")
    expect(page.locator("#followed li")).to_contain_text([rival.name])
    page.goto(f"{site.url}/account")
    expect(page.locator("#follows")).to_contain_text(rival.name)
    click(page, "Unfollow")
    expect(page.locator("#follows li")).to_have_count(0)


def test_a_moderators_notice_is_shown(site, page, server):
    me = site.player()
    server.rally("shell", "-c", BAN.format(me.id))
    site.sign_in(page, me)
    page.goto(f"{site.url}/account")
    expect(page.locator("#notices")).to_contain_text("You are banned. <b>Copied</b> laps")
    assert faults(page) == []


def test_a_lap_and_a_name_can_be_reported(site, page):
    rival = site.player()
    lap = site.race(rival)
    site.sign_in(page, site.player())
    for path in (f"laps/{lap['id']}", f"players/{rival.id}"):
        page.goto(f"{site.url}/{path}")
        page.get_by_text("Report", exact=True).click()
        page.get_by_label("What is wrong").fill("It looks odd.\nPlease check.")
        with page.expect_response(re.compile(f"/api/v1/{path}/reports")) as reply:
            click(page, "Send to the moderators")
        assert reply.value.status == 201
        expect(page.locator(".toast")).to_contain_text("Thank you")


def test_a_second_tab_does_not_replace_the_player_that_the_first_has_made(site, page):
    tabs, names = [page, page.context.new_page()], [site.name(), site.name()]
    for tab in tabs:
        tab.goto(f"{site.url}/account")
        tab.locator("#sign-in").click()
    for tab, name in zip(tabs, names, strict=True):
        tab.get_by_label("Your name").fill(name)
        click(tab, "Continue")
        expect(tab.locator("#account-name")).to_have_text(names[0])
