"""Whatever the display or the controller, the page sends the inputs that the player gave."""

import pytest
from playwright.sync_api import expect

from leaderboard.pages.wording import clock
from leaderboard.replay.inputs import BRAKE, NITRO, THROTTLE
from tests.play.seat import GAMEPAD, TICK_MS, controls_of, keyboard_runs
from tests.replay.samples import verdict

pytestmark = pytest.mark.embedded

CIRCUIT = "?track=circuit-12345"
TINY = {"width": 120, "height": 90}
# Every control, and it leaves the truck near the grid.
WARM_UP = [[7, 0, THROTTLE | NITRO], [5, -8, BRAKE], [3, 8, BRAKE]]


def assert_the_page_sends(seat, runs, press=None, hz=None):
    """Frames come at `hz` for the first part of the lap, and then not until its end."""
    with seat.page.expect_request("**/practice", timeout=120_000) as sent:
        for index, (ticks, steer, buttons) in enumerate(runs):
            (press or seat.press)(steer, buttons)
            seat.now_ms += ticks * TICK_MS
            move = "runTo" if hz and index < 25 else "skipTo"
            seat.page.evaluate(f"{move}({seat.now_ms}, {hz or 0})")
        seat.wait(0)
    time_ms = verdict(seat.track, runs).time_ms
    assert sent.value.post_data_json == {"inputs": runs, "time_ms": time_ms}
    seat.finish()
    expect(seat.page.locator("#verdict")).to_contain_text("Verified")
    assert seat.text("result-time") == clock(time_ms)


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_the_lap_is_the_same_at_any_display_rate(seat, hz):
    seat.page.set_viewport_size(TINY)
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
    seat.page.set_viewport_size(TINY)
    seat.open(CIRCUIT)

    def press(steer, buttons):
        tilt = {0: 0.1, 4: 0.575}.get(steer, steer / 8)  # A stick never rests at exactly 0.
        pressed = [index for bit, index in ((THROTTLE, 7), (BRAKE, 6), (NITRO, 1)) if buttons & bit]
        seat.page.evaluate("([tilt, pressed]) => setPad(tilt, pressed)", [tilt, pressed])

    seat.page.evaluate("setPad(0, [0])")
    seat.count_down()
    assert_the_page_sends(seat, keyboard_runs(seat.track, before=[*WARM_UP, [2, 4, 0]]), press)

    for pressed, phase in (([0], "finished"), ([], "finished"), ([9], "racing")):
        seat.page.evaluate("(pressed) => setPad(0, pressed)", pressed)
        assert seat.phase == phase  # A is also the throttle, so only Start or Y leaves the result.


def test_an_axis_that_rests_at_full_lock_steers_only_once_it_has_moved(seat):
    seat.open(CIRCUIT)
    script = """async () => {
        const gamepads = new (await import("/static/site/play/gamepads.js")).Gamepads();
        return [[-1, 0], [-1, 0.1], [-1, 1], [-1, 0], [1, 0], [-1, 0]].map((tilts) => {
            navigator.getGamepads = () =>
                tilts.map((tilt, index) => ({ index, axes: [tilt], buttons: [] }));
            gamepads.poll();
            return gamepads.stick;
        });
    }"""
    assert seat.page.evaluate(script) == [0, 0, 1, 0, 1, -1]


def test_a_name_is_asked_for_only_once_the_hands_have_stopped_driving(seat):
    page = seat.without_tickets().open("?board=today-race2").page
    seat.start()
    seat.drive(keyboard_runs(seat.track))
    seat.press(0, 0)
    for act in ("down", "down", "press", "down", "up"):  # W is held and repeats, and D is tapped.
        getattr(page.keyboard, act)("d" if act == "press" else "w")
        seat.wait(400)
    assert seat.phase == "finished"
    seat.wait(400)
    expect(page.get_by_label("Your name")).to_have_value("")


def test_a_double_click_acts_once(seat):
    page = seat.without_tickets().open("?board=today-race2").page
    page.dblclick("#ghosts")
    assert page.get_attribute("#ghosts", "aria-pressed") == "false"
    page.dblclick("#restart")
    seat.count_down()  # A second restart would have shortened it.
    assert seat.text("timer") == "0:00.008"
