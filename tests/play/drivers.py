"""Players of a room, each in a browser of their own, on the real clock."""

from contextlib import ExitStack

import msgspec
import pytest
from playwright.sync_api import expect

from tests.play.seat import LABELS, SMALL, keyboard_runs
from tests.servers import note_errors
from trackgen.track import Track

# Frames are drawn in software here, so they come seldom. `sockets` lets a test cut the connection.
SETTING = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 120);
window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(url) {
        super(url);
        sockets.push(this);
        if (window.cutOff) this.addEventListener("open", () => this.close());
    }
};
"""

# Once the page reports the throttle, this drives the given lap, whose ticks no load can move.
AUTOPILOT = """async (runs) => {
    const { Race } = await import("/static/site/play/race.js");
    const { advance } = Race.prototype;
    const lap = runs.flatMap(([ticks, steer, buttons]) => Array(ticks).fill({ steer, buttons }));
    Race.prototype.advance = function (nowMs, held) {
        if (held.buttons) this.firstTick ??= this.state.tick;
        for (let tick = -1; tick < this.state.tick; ) {
            tick = this.state.tick;
            const next = Math.min(nowMs, this.goMs + (tick + 1.5) * 1000 / 60);
            advance.call(this, next, lap[tick - this.firstTick] ?? { steer: 0, buttons: 0 });
        }
    };
}"""


class Driver:
    def __init__(self, page, site, player):
        self.page, self.site, self.player = page, site, player

    def open(self, room):
        self.page.goto(f"{self.site.url}/play?board={room['board']}")
        expect(self.page.locator("#players tbody tr").first).to_be_attached()
        track = msgspec.convert(self.site.call("GET", f"tracks/{room['track']}"), Track)
        self.page.evaluate(AUTOPILOT, keyboard_runs(track, seed=self.site.name()))
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def sign_up(self):
        name = self.site.name()
        self.page.get_by_label("Your name").fill(name)
        self.press("Continue")
        self.page.get_by_role("dialog", name="Keep your account").get_by_text("Not now").click()
        return name

    def drive(self):
        self.expect_phase("racing")
        self.page.keyboard.down("ArrowUp")

    def expect_phase(self, phase):
        expect(self.page.locator("#game")).to_have_attribute("data-phase", phase)

    def row(self, player):
        return self.page.locator("#players tr", has_text=player.name)

    def connect(self, connected):
        self.page.evaluate(
            f"cutOff = {str(not connected).lower()}; cutOff && sockets.at(-1).close()"
        )


@pytest.fixture
def driver(browser, site, console_errors):
    """`driver(player)` opens another browser. Without a player it is a visitor's."""
    expect.set_options(timeout=60_000)

    def open_browser(player=None, context=None, **options):
        if context is None:
            options = {"viewport": SMALL} | options
            context = contexts.enter_context(browser.new_context(**options))
            context.add_init_script(SETTING + LABELS)
            note_errors(context, console_errors)
        page = context.new_page()
        if player:
            site.sign_in(page, player)
        return Driver(page, site, player)

    with ExitStack() as contexts:
        yield open_browser
