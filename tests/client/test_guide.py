import secrets

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from tests.client.hosting import hosting
from tests.client.node import ROOT
from tests.play.seat import Seat, keyboard_runs
from tests.replay.samples import verdict
from trackgen.track import Track

EXAMPLE = (ROOT / "docs/example.html").read_text()


@pytest.fixture
def other_origin(server, tmp_path):
    (tmp_path / "index.html").write_text(EXAMPLE.replace("http://127.0.0.1:8000", server.url))
    (tmp_path / "favicon.ico").touch()
    with hosting(tmp_path) as url:
        yield url


def test_the_guide_shows_the_example_as_it_is():
    assert f"```html\n{EXAMPLE}```" in (ROOT / "docs/integration.md").read_text()


def test_the_example_posts_a_verified_lap_from_another_origin(server, other_origin, page):
    found = httpx.get(f"{server.url}/api/v1/tracks/today-race1")
    track = msgspec.json.decode(found.content, type=Track)
    runs = keyboard_runs(track, seed=20)
    seat = Seat(page, other_origin).without_tickets()
    page.on("dialog", lambda prompt: prompt.accept(f"Guest {secrets.token_hex(4)}"))
    with page.expect_request("**/tickets"):
        page.goto(other_origin)
    seat.count_down(0)
    seat.drive(runs, draws=True)
    time_ms = verdict(track, runs).time_ms
    expect(page.locator("p")).to_contain_text(f"verified: {time_ms} ms, rank ", timeout=60_000)
