"""Whatever the display or the controller, the page sends the inputs that the player gave."""

import pytest
from playwright.sync_api import expect

from leaderboard.pages.wording import clock
from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE
from tests.play.seat import controls_of, keyboard_runs
from tests.replay.samples import verdict

CIRCUIT = "?track=circuit-12345"
# Every control, and it leaves the truck near the grid.
WARM_UP = [[7, 0, THROTTLE | NITRO], [5, -8, BRAKE], [3, 8, BRAKE]]

GAMEPAD = """
window.pad = { axes: [0, 0], buttons: Array.from({ length: 16 }, () => ({ pressed: false })) };
navigator.getGamepads = () => [null, pad];
window.setPad = (tilt, pressed) => {
    pad.axes[0] = tilt;
    pad.buttons.forEach((button, index) => button.pressed = pressed.includes(index));
    runTo(performance.now());
};
"""


def assert_the_page_sends(seat, runs, press=None, hz=None):
    """Frames come at `hz` for the first part of the lap, and then only as the controls change."""
    with seat.page.expect_request("**/practice", timeout=120_000) as sent:
        seat.hz = hz
        seat.drive(runs[:25], press)
        seat.hz = None
        seat.drive(runs[25:], press)
    time_ms = verdict(seat.track, runs).time_ms
    assert sent.value.post_data_json == {"inputs": runs, "time_ms": time_ms}
    seat.finish()
    expect(seat.page.locator("#verdict")).to_contain_text("Verified")
    assert seat.text("result-time") == clock(time_ms)


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_the_lap_is_the_same_at_any_display_rate(seat, hz):
    seat.page.set_viewport_size({"width": 120, "height": 90})
    seat.open(CIRCUIT).start()
    assert_the_page_sends(seat, keyboard_runs(seat.track, buttons=THROTTLE | NITRO), hz=hz)


def test_the_truck_is_drawn_between_ticks(seat):
    seat.open(CIRCUIT)
    script = """async () => {
        const { Race } = await import("/static/site/play/race.js");
        const { Road } = await import("/static/site/scene/road.js");
        const { Effects } = await import("/static/site/scene/effects.js");
        const track = await (await fetch("/api/v1/tracks/circuit-12345")).json();
        const race = new Race(track, new Road(track), new Effects(), 0), trucks = [];
        for (let ms = 1000; ms < 1200; ms += 1000 / 144) {
            race.advance(ms, { steer: 0, buttons: 1 });
            trucks.push(race.truckAt(ms));
        }
        return trucks.slice(1).map(({ x, y }, n) => Math.hypot(x - trucks[n].x, y - trucks[n].y));
    }"""
    moves = seat.page.evaluate(script)
    assert 0 < max(moves) < 1.25 * min(moves)


def test_two_thumbs_drive_a_lap(seat):
    page = seat.page
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})
    seat.open(CIRCUIT)
    page.click("#start")
    seat.count_down()
    fingers, down = {}, set()
    for finger, control in enumerate(seat.KEYS):
        box = page.locator(f"[data-control={control}]").bounding_box()
        fingers[control] = {"id": finger, "x": box["x"] + 20, "y": box["y"] + 20}

    def touch(steer, buttons):
        wanted = controls_of(steer, buttons)
        if "nitro" in wanted:
            wanted.remove("throttle")  # One thumb must do for both.
        for kind, controls in (("touchEnd", down - wanted), ("touchStart", wanted - down)):
            for control in controls:
                event = {"type": kind, "touchPoints": [fingers[control]]}
                screen.send("Input.dispatchTouchEvent", event)
        down.clear()
        down.update(wanted)

    assert_the_page_sends(seat, keyboard_runs(seat.track, before=WARM_UP), touch)


def test_a_gamepad_starts_a_race_and_steers_by_degrees(seat):
    seat.page.add_init_script(GAMEPAD)
    seat.open(CIRCUIT)

    def press(steer, buttons):
        tilt = {0: 0.1, 4: 0.575}.get(steer, steer / 8)  # A stick never rests at exactly 0.
        pressed = [index for bit, index in ((THROTTLE, 7), (BRAKE, 6), (NITRO, 1)) if buttons & bit]
        seat.page.evaluate("([tilt, pressed]) => setPad(tilt, pressed)", [tilt, pressed])

    seat.page.evaluate("setPad(0, [0])")
    seat.count_down()
    assert_the_page_sends(seat, keyboard_runs(seat.track, before=[*WARM_UP, [2, 4, 0]]), press)
