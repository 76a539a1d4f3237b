"""A moderator's day, on a real server."""

import json
import random
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from leaderboard.replay.compiled import judge
from leaderboard.replay.inputs import pack, unpack
from tests.fairplay.forgeries import forge
from tests.fixtures import driven
from tests.servers import eventually
from trackgen.generate import generate
from trackgen.spec import circuit_spec


class Site:
    """A room in which Bob has copied part of a lap of Ann, and Ann has reported his name."""

    def __init__(self, server):
        self.url = server.url
        self.password = server.rally("moderator", "mod", input="").stdout.split()[-1]
        self.ann, self.bob = (self.api("players", {"name": name}) for name in ("Ann", "Rude Bob"))
        room = self.api("rooms", {"seed": 5}, self.ann)
        self.board = room["board"]
        self.api(f"rooms/{room['code']}/players", {}, self.bob)
        track = generate(circuit_spec(5))
        lap = driven(circuit_spec(5))
        copy = forge("spliced", track, pack(lap["inputs"]), random.Random(1))
        copied = {"inputs": unpack(copy), "time_ms": judge(track, [(copy, None)])[0].time_ms}
        self.api(f"boards/{self.board}/laps", lap, self.ann)
        self.copy = self.api(f"boards/{self.board}/laps", copied, self.bob)["id"]
        self.api(f"players/{self.bob['id']}/reports", {"reason": "That name!"}, self.ann)

    def api(self, path, body=None, by=None):
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {by['token']}"} if by else {}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/api/v1/{path}", data, headers)) as reply:
            return json.load(reply)

    def names(self):
        standings = self.api(f"boards/{self.board}/ranking")["standings"]
        return {row["player"]["name"] for row in standings}


@pytest.fixture
def site(start_server):
    return Site(start_server(RALLY_CONTACT="appeals@example.com"))


def decide(page, button, preset):
    page.get_by_label("Reason").select_option(preset)
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator(".messagelist .success")).to_be_visible()


def in_bulk(page, list_name, action):
    page.locator("#nav-sidebar").get_by_role("link", name=list_name, exact=True).click()
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option(label=action)
    page.locator("button[name=index]").click()


def log_in(page, url, name, password):
    page.goto(f"{url}/admin/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def test_a_moderator_works_through_the_queue_and_can_take_it_all_back(site, page):
    log_in(page, site.url, "mod", site.password)
    page.get_by_role("link", name="Open the queue").click()
    flagged = page.locator("#result_list tr", has_text="Near copy")
    eventually(lambda: page.reload() and flagged.count())

    flagged.get_by_role("link").first.click()
    expect(page.locator("#flags")).to_contain_text("of its line")
    expect(page.locator(".timeline")).to_have_count(2)
    decide(page, "Disqualify", "The lap was copied from another lap or ghost.")
    expect(page.locator(".viewer[data-ready]")).to_be_visible()
    expect(page.locator(".viewer option:checked", has_text="Ann")).to_have_count(1)
    assert site.names() == {"Ann"}
    notice = site.api(f"laps/{site.copy}", by=site.bob)["notice"]
    assert notice["reason"].startswith("The lap was copied")
    assert notice["contact"] == "appeals@example.com"
    decide(page, "Restore", "The appeal was upheld.")
    assert site.names() == {"Ann", "Rude Bob"}

    page.get_by_role("link", name="Next in the queue").click()
    expect(page.locator("#flags")).to_contain_text("That name!")
    decide(page, "Force a rename", "The name is offensive.")
    assert "Rude Bob" not in site.names()
    page.locator(".messagelist").get_by_role("link", name="Undo").click()
    decide(page, "Undo", "The action was a mistake.")
    assert "Rude Bob" in site.names()

    in_bulk(page, "Queue", "Clear flags")
    decide(page, "Clear flags", "Looked at, and found fair.")
    expect(page.get_by_text("Nothing to show")).to_be_visible()

    in_bulk(page, "Players", "Ban")
    page.get_by_label("Length of a ban").select_option("For good")
    decide(page, "Ban", "Repeated cheating.")
    assert site.names() == set()
    page.get_by_role("link", name="Undo all").click()
    decide(page, "Undo", "The action was a mistake.")
    assert site.names() == {"Ann", "Rude Bob"}

    page.locator("#nav-sidebar").get_by_role("link", name="Audit log").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(9)
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 2000})
        for column in ("why", "undo"):
            expect(page.locator(f".field-{column}").nth(2)).to_be_in_viewport(ratio=0.99)


def test_a_double_click_makes_one_key_and_still_shows_its_secret(server, page):
    make = "User.objects.create_superuser('keys', password='a long quiet road')"
    server.rally("shell", "-c", f"from django.contrib.auth.models import User; {make}")
    log_in(page, server.url, "keys", "a long quiet road")
    page.goto(f"{server.url}/admin/leaderboard/serverkey/add/")
    page.get_by_label("Label").fill("Clicked twice")
    # The second click comes after the first request has left.
    page.locator("[name=_save]").evaluate(
        "save => { save.click(); setTimeout(() => save.click(), 5) }"
    )
    expect(page.locator("#secret")).to_contain_text("rk_")
    page.reload()
    expect(page.locator(".messagelist")).to_contain_text("already sent")
    expect(page.locator("#result_list tr", has_text="Clicked twice")).to_have_count(1)
