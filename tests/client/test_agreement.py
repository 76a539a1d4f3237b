"""The module and the server reach the same verdicts, in Node and in Chromium."""

import json
import random
import subprocess
from collections import Counter, deque

import msgspec
import pytest

from leaderboard.driver.laps import drive
from leaderboard.replay import compiled, interpreted
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics import state as at
from leaderboard.rulesets.lap_times import lap_times
from leaderboard.rulesets.lookup import ruleset_of_track
from tests.client.node import ROOT, run_in_node
from tests.replay.listings import COURSES, LAPS
from tests.replay.samples import DIRT, TRACKS
from trackgen.course import layout_size

STREAMS = 1000

# Each lap is both replayed and driven tick by tick.
JUDGE = """(rally, {courses, laps}) => laps.map(([name, inputs]) => {
    const track = {course: courses[name]}, state = rally.start(track);
    for (const [ticks, steer, buttons] of inputs) {
        for (let n = 0; n < ticks && state.time_ms === null; n++) rally.step(state, steer, buttons);
    }
    return [rally.replay(track, inputs), state.time_ms, state.splits_ms, [...state.raw]];
})"""


@pytest.fixture(params=["node", pytest.param("chromium", marks=pytest.mark.slow)])
def judge(request, tmp_path):
    def in_node(**given):
        return run_in_node(tmp_path, f"answer(({JUDGE})(rally, given))", **given)

    def in_chromium(**given):
        page = request.getfixturevalue("page")
        page.goto(f"{request.getfixturevalue('server').url}/rooms")
        script = f"""async (given) =>
            JSON.stringify(({JUDGE})(await import("/client/rally.js"), JSON.parse(given)))"""
        return json.loads(page.evaluate(script, json.dumps(given)))

    return in_node if request.param == "node" else in_chromium


def random_stream(chance, good):
    """Mashed keys, after any part of a good lap: none of it, some of it, or nearly all."""
    kept = chance.choice([0, chance.randrange(len(good)), len(good) - chance.randint(1, 6)])
    return good[:kept] + [
        (chance.randint(1, 40), chance.randint(-8, 8), chance.choice([1, 1, 5, 5, *range(8)]))
        for _ in range(chance.randint(1, 40))
    ]


@pytest.fixture(scope="module")
def streams():
    """Each stream's track and runs, and what the server makes of them."""
    chance, laps, expected = random.Random(5), [], []
    for name, track in TRACKS.items():
        good = [drive(track, seed=seed, skill=0.8).inputs for seed in range(3)]
        some = [random_stream(chance, chance.choice(good)) for _ in range(STREAMS // len(TRACKS))]
        verdicts = compiled.judge(track, [(pack(runs), None) for runs in some])
        for runs, found in zip(some, verdicts, strict=True):
            (state,) = deque(interpreted.states(track.course, runs), 1)
            fields = ("time_ms", "splits_ms", "reason", "tick")
            replayed = {field: getattr(found, field) for field in fields}
            laps.append((name, runs))
            expected.append([replayed, found.time_ms, found.splits_ms, state])
    return laps, expected


def test_every_golden_lap_gets_its_verdict(judge):
    found = judge(courses=COURSES, laps=[(lap["course"], lap["inputs"]) for lap in LAPS])
    assert found
    for lap, (replayed, time_ms, *_) in zip(LAPS, found, strict=True):
        expected = {key: lap[key] for key in ("time_ms", "splits_ms", "reason", "tick")}
        course = COURSES[lap["course"]]
        laps = course[layout_size(course)] if course[0] > 1 else 1
        ruleset = ruleset_of_track(msgspec.structs.replace(DIRT, course=course, laps=laps))
        assert replayed == expected | lap_times(ruleset, lap["splits_ms"])
        assert time_ms == lap["time_ms"]


def test_a_thousand_random_streams_end_in_the_servers_state_and_verdict(judge, streams):
    laps, expected = streams
    finished = Counter(bool(state[at.FINISH_MS]) for *_, state in expected)
    assert finished.total() == STREAMS
    assert min(finished[True], finished[False]) > 50
    found = judge(courses={name: track.course for name, track in TRACKS.items()}, laps=laps)
    for lap, theirs, ours in zip(laps, found, expected, strict=True):
        assert theirs == ours, lap


def test_the_served_module_is_built_from_todays_sources():
    command = [ROOT / "scripts/build-client", "--check"]
    check = subprocess.run(command, capture_output=True, text=True)
    assert (check.returncode, check.stderr) == (0, "")
