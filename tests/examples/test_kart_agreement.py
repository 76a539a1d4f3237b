"""The kart's one module gives the same verdicts and paths in wasmtime, Node and Chromium."""

import hashlib
import json
import random
import shutil
from collections import Counter

import msgspec
import pytest

from bench.wasm.kart import kart_ruleset
from examples.kart.pilot import MEDAL_SKILLS
from leaderboard.management.arguments import read_game
from leaderboard.rulesets.webassembly import host
from tests.client.hosting import hosting
from tests.client.node import MODULE, run_in_node

pytestmark = pytest.mark.slow

LAPS = 1000
# Each lap is replayed, and also driven tick by tick. Its path is a hash of every pose's bits.
JUDGE = """async (rally, {track, laps, url}) => {
    const name = (file) => file === track.file ? "lagoon.txt" : "kart.wasm";
    const {start, step, replay} = await rally.loadRuleset(track, (file) => `${url}/${name(file)}`);
    const floats = new Float32Array(5 * 54001), wholes = new Int32Array(floats.buffer), found = [];
    const note = ({tick, x, y, height, heading, checkpoints}) => {
        floats.set([x, y, height, heading], 5 * tick);
        wholes[5 * tick + 4] = checkpoints;
    };
    for (const inputs of laps) {
        const state = start(track);
        note(state);
        for (const [ticks, ...controls] of inputs) {
            for (let n = 0; n < ticks; n++) note(step(state, ...controls));
        }
        const hash = await crypto.subtle.digest("SHA-256", floats.slice(0, 5 * state.tick + 5));
        found.push([replay(track, inputs), state.time_ms, [...new Uint8Array(hash)]]);
    }
    return found;
}"""


def random_lap(chance, good):
    """Mashed controls, after any part of a good lap: none of it, some of it, or nearly all."""
    kept = chance.choice([0, 0, chance.randrange(len(good)), len(good) - chance.randint(1, 30)])
    gas = chance.choice([(-127, 127), (60, 127), (60, 127), (-127, -60)])
    return good[:kept] + [
        (
            chance.randint(1, 60),
            chance.randint(-127, 127),
            chance.randint(*gas),
            chance.getrandbits(1),
        )
        for _ in range(chance.randint(1, 60))
    ]


@pytest.fixture(scope="module")
def judged(kart, pilot):
    """The track, each lap's runs, and what the server makes of them."""
    game = read_game(str(kart / "game.toml"))
    track, ruleset, chance = game.track("kart-race1"), kart_ruleset(kart), random.Random(16)
    program = host.compile_module((kart / "kart.wasm").read_bytes())
    laps, expected = [], []
    for seed in range(LAPS):
        laps.append(random_lap(chance, pilot.drive(seed, chance.random())["inputs"]))
        packed = ruleset.pack(laps[-1])
        verdict = msgspec.structs.asdict(ruleset.judge_one(packed, None))
        del verdict["path_hash"]
        runs = len(ruleset.unpack(packed))
        played = host.play(program, track.ruleset.controls, track.seed, pilot.track, packed, runs)
        expected.append([verdict, verdict["time_ms"], [*hashlib.sha256(played.poses).digest()]])
    return msgspec.to_builtins(track), laps, expected


@pytest.mark.parametrize("engine", ["node", "chromium"])
def test_a_thousand_random_laps_get_the_servers_verdict_and_path(
    engine, judged, kart, request, tmp_path
):
    track, laps, expected = judged
    reasons = Counter(verdict["reason"] for verdict, *_ in expected)
    assert min(reasons[each] for each in (None, "never_finished", "void")) > 30, reasons
    with hosting(kart) as url:
        given = {"track": track, "laps": laps, "url": url}
        if engine == "node":
            found = run_in_node(tmp_path, f"answer(await ({JUDGE})(rally, given))", **given)
        else:
            shutil.copy(MODULE, kart)
            (kart / "empty.html").write_text('<link rel="icon" href="data:,">')
            page = request.getfixturevalue("page")
            page.goto(f"{url}/empty.html")
            script = f"""async (given) =>
                JSON.stringify(await ({JUDGE})(await import("/rally.js"), JSON.parse(given)))"""
            found = json.loads(page.evaluate(script, json.dumps(given)))
    for number, (theirs, ours) in enumerate(zip(found, expected, strict=True)):
        assert theirs == ours, f"lap {number}"


def test_the_pilots_laps_count_and_differ_and_clear_both_jumps(kart, pilot):
    ruleset = kart_ruleset(kart)
    laps = [pilot.drive(seed, seed / 99) for seed in range(100)]
    verdicts = ruleset.judge([(ruleset.pack(lap["inputs"]), lap["time_ms"]) for lap in laps])
    assert {(each.reason, len(each.splits_ms)) for each in verdicts} == {(None, 4)}
    assert len({each.path_hash for each in verdicts}) == len(laps)
    assert 38_000 < laps[70]["time_ms"] < 42_000
    states = list(ruleset.states(ruleset.pack(laps[70]["inputs"])))
    for x, y in [(28, 121), (-139, 66)]:  # the middle of each water, where the ground is at 0
        nearest = min(states, key=lambda state: abs(state["x"] - x) + abs(state["y"] - y))
        assert nearest["height"] > 2


def test_the_reference_laps_are_the_pilots(kart, pilot):
    laps = [json.loads(line) for line in (kart / "laps.json").read_text().splitlines()]
    driven = [{"medal": medal, **pilot.drive(1, skill)} for medal, skill in MEDAL_SKILLS.items()]
    assert laps == json.loads(json.dumps(driven))
