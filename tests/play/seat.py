"""A driver's seat at the play page, on a clock that the test moves."""

from itertools import groupby
from unittest import mock

import httpx
import msgspec

from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE
from leaderboard.replay.physics.tick import step
from tests.driver import keyboard
from tests.replay.samples import verdict
from trackgen.track import Track

TICK_MS = 1000 / 60
COUNTDOWN_MS = 1800
RESTART_MS = 900
CARD_DELAY_MS = 800
# Frames are drawn in software here, so a small window keeps a lap quick.
SMALL = {"width": 420, "height": 560}

# Frames come only from `runTo`, evenly at `hz` or else once, at its end. `skipTo` draws none.
CLOCK = """
let now = 0, waiting = [];
performance.now = () => now;
window.requestAnimationFrame = (draw) => waiting.push(draw);
window.runTo = (ms, hz) => {
    const frame = (at) => { now = at; for (const draw of waiting.splice(0)) draw(at); };
    if (!hz) return frame(ms);
    for (let n = Math.floor(now * hz / 1000) + 1; n * 1000 / hz <= ms; n++) frame(n * 1000 / hz);
    now = ms;
};
window.skipTo = (ms) => { now = ms; };
"""

# Notes each label that is painted on a canvas.
LABELS = """
window.labels = new Set();
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    labels.add(text);
    fillText.call(this, text, ...rest);
};
"""

GAMEPAD = """
window.pad = { axes: [0, 0], buttons: Array.from({ length: 16 }, () => ({ pressed: false })) };
navigator.getGamepads = () => [null, pad];
window.setPad = (tilt, pressed) => {
    runTo(performance.now());
    pad.axes[0] = tilt;
    pad.buttons.forEach((button, index) => button.pressed = pressed.includes(index));
    runTo(performance.now());
};
"""

# A whole lap in one call: the keys that go up, those that go down, and until when.
TYPE_LAP = """async ([changes, draws]) => {
    for (const [up, down, untilMs] of changes) {
        for (const [type, codes] of [["keyup", up], ["keydown", down]]) {
            for (const code of codes) {
                dispatchEvent(new KeyboardEvent(type, { code, key: code }));
            }
        }
        await (draws ? runTo : skipTo)(untilMs);
    }
}"""


def keyboard_runs(track, seed=0, buttons=THROTTLE, before=()):
    """A whole lap with only the controls that keys can give, after the runs `before`."""
    forced = [(steer, held) for ticks, steer, held in before for _ in range(ticks)]
    controls = []

    def record(state, course, *chosen):
        controls.append(forced.pop(0) if forced else chosen)
        step(state, course, *controls[-1])

    with mock.patch.object(keyboard, "step", record):
        keyboard.keyboard_lap(track, lag_ticks=0, buttons=buttons, seed=seed, look_ticks=26)
    return [[len(list(ticks)), *control] for control, ticks in groupby(controls)]


def controls_of(steer, buttons):
    pressed = {"throttle": THROTTLE, "brake": BRAKE, "nitro": NITRO}
    held = {name for name, bit in pressed.items() if buttons & bit}
    return held | ({"left"} if steer < 0 else {"right"} if steer else set())


class Seat:
    KEYS = {
        "left": "ArrowLeft",
        "right": "ArrowRight",
        "throttle": "ArrowUp",
        "brake": "ArrowDown",
        "nitro": "Space",
    }

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.hz, self.now_ms, self.held = None, 0, set()
        page.add_init_script(CLOCK)

    def open(self, query=""):
        self.page.goto(f"{self.url}/play{query}")
        self.page.wait_for_selector("#game[data-phase=ready]")
        self.now_ms, self.held = 0, set()
        track_id = self.page.get_attribute("#game", "data-track")
        found = httpx.get(f"{self.url}/api/v1/tracks/{track_id}", timeout=30)
        self.track = msgspec.json.decode(found.content, type=Track)
        return self

    def without_tickets(self):
        """A lap with no ticket need not wait out its own length in real time."""
        self.page.route("**/tickets", lambda route: route.fulfill(json={"ticket": None}))
        return self

    def wait(self, ms):
        self.now_ms += ms
        self.page.evaluate("([ms, hz]) => runTo(ms, hz)", [self.now_ms, self.hz])

    def count_down(self, ms=COUNTDOWN_MS):
        """Waits until the middle of the first tick, so that no rounding can move an input."""
        self.wait(ms + TICK_MS / 2)

    def start(self):
        self.page.keyboard.press("Enter")
        self.count_down()

    def restart(self):
        self.page.keyboard.press("r")
        self.count_down(RESTART_MS)

    def _change_keys(self, steer, buttons):
        """The keys to let go of, and those to press."""
        before, self.held = self.held, {self.KEYS[each] for each in controls_of(steer, buttons)}
        return list(before - self.held), list(self.held - before)

    def press(self, steer, buttons):
        """With the browser's own keyboard."""
        up, down = self._change_keys(steer, buttons)
        for key in up:
            self.page.keyboard.up(key)
        for key in down:
            self.page.keyboard.down(key)

    def drive(self, runs, draws=False):
        """With key events made in the page, which is quick. Only the last frame is drawn."""
        changes = []
        for ticks, steer, buttons in runs:
            self.now_ms += ticks * TICK_MS
            changes.append([*self._change_keys(steer, buttons), self.now_ms])
        self.page.evaluate(TYPE_LAP, [changes, draws])
        self.wait(0)

    def finish(self):
        self.press(0, 0)
        self.wait(CARD_DELAY_MS)

    def race(self, **how):
        """Drives a `keyboard_runs` lap, up to the result card, and returns its time."""
        runs = keyboard_runs(self.track, **how)
        self.drive(runs)
        self.finish()
        return verdict(self.track, runs).time_ms

    def give_name(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.page.keyboard.press("Enter")

    def sign_up(self, name):
        self.give_name(name)
        offer = self.page.get_by_role("dialog", name="Keep your account")
        offer.get_by_role("button", name="Not now").click()

    def text(self, element_id):
        return self.page.text_content(f"#{element_id}").strip()

    @property
    def phase(self):
        return self.page.get_attribute("#game", "data-phase")
