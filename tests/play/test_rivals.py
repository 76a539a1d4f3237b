"""Where live rivals are drawn and placed, from poses that the test delays."""

import pytest

from tests.play.seat import keyboard_runs

pytestmark = pytest.mark.embedded

# `truth` is a truck's real lap. `hear` gives each sixth tick to `note` after `delayOf` its tick.
SETTING = """async ([id, runs]) => {
    const rally = await import("/client/rally.js");
    const { Road } = await import("/static/site/scene/road.js");
    const { Racers } = await import("/static/site/play/live/racers.js");
    const track = await (await fetch(`/api/v1/tracks/${id}`)).json();
    const road = new Road(track), state = rally.start(track), truth = [];
    function keep({ tick, x, y, heading }) {
        const progress = road.follow(truth.at(-1)?.progress ?? 0, state);
        truth.push({ tick, x, y, heading, progress });
    }
    keep(state);
    for (const [ticks, steer, buttons] of runs) {
        for (let n = 0; n < ticks; n++) keep(rally.step(state, steer, buttons));
    }
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const newHeat = (...racers) => new Racers({ number: 1, racers }, track, road);
    function hear(racers, id, now, delayOf, behind = 0) {
        for (let tick = 6; tick <= now; tick += 6) {
            const pose = { ...truth[Math.max(0, tick - behind)], tick };
            if (tick + delayOf(tick) === now) racers.notePose(id, pose, now);
        }
    }
    SCRIPT
}"""


@pytest.fixture
def run(seat):
    def on(track, script):
        seat.open(f"?track={track}")
        return seat.page.evaluate(
            SETTING.replace("SCRIPT", script), [seat.track.id, keyboard_runs(seat.track)]
        )

    return on


@pytest.mark.parametrize("track", ["circuit-12345", "2026-09-07-race1"])
def test_a_rival_with_an_uneven_delay_glides_close_to_where_it_really_is(run, track):
    script = """
    const racers = newHeat(7), drawn = [];
    for (let now = 0; now < truth.length; now++) {
        hear(racers, 7, now, (tick) => 12 + (tick * 7 / 6) % 5);
        drawn.push(racers.trucksAt(now, 1)[0]);
    }
    const longestStep = (poses) => Math.max(...poses.slice(1).map((to, n) => apart(poses[n], to)));
    const mean = (of) => truth.reduce((sum, _, n) => sum + of(n), 0) / truth.length;
    return {
        step: longestStep(drawn) / longestStep(truth),
        error: mean((n) => apart(drawn[n], truth[n])),
        uncorrected: mean((n) => apart(truth[Math.max(0, n - 22)], truth[n])),
    };"""
    found = run(track, script)
    assert found["step"] < 1.5, found
    assert found["error"] < found["uncorrected"] / 3, found


def test_a_delay_costs_nobody_a_place(run):
    script = """
    const racers = newHeat(1, 2), leaders = new Set();
    for (let now = 0; now < 900; now++) {
        hear(racers, 1, now, () => 1, 3);
        hear(racers, 2, now, () => 24);
        if (now > 90) leaders.add(racers.inOrder(now)[0].id);
    }
    return [...leaders];"""
    assert run("circuit-12345", script) == [2]


def test_a_truck_that_is_first_seen_in_mid_heat_is_on_its_own_arm_of_the_crossing(run):
    script = """
    const sightings = truth.slice(90, -45).filter(({ tick }) => tick % 5 === 0);
    return Math.max(...sightings.map((pose) => {
        const racers = newHeat(7);
        racers.notePose(7, pose, pose.tick);
        return Math.abs(racers.trucksAt(pose.tick)[0].progress - pose.progress);
    }));"""
    assert run("circuit-12345", script) < 60
