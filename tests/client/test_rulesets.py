"""The client loads a studio's module, and judges and packs its laps as the server does."""

import base64
import random

import msgspec
import pytest
import wasmtime

from leaderboard.rulesets.lap_times import lap_times
from leaderboard.rulesets.lookup import ruleset_of_track
from tests.client.hosting import hosting
from tests.client.node import ROOT, run_in_node
from tests.replay.samples import DIRT
from trackgen.rulesets import Control, File, WebAssembly
from trackgen.track import StudioTrack

CONTROLS = (Control("act", 0, 11), Control("value", -32_768, 32_767))
ACTS = {
    "wait": "",
    "return": "(return (local.get $value))",
    "count": "(i32.store (i32.const 16) (local.get $value))",
    "trap": "unreachable",
    "recurse": "(call $recurse)",
    "grow": "(drop (memory.grow (local.get $value)))",
    "grow and trap": "(drop (memory.grow (local.get $value))) unreachable",
    "move pose": "(global.set $pose (i32.shl (local.get $value) (i32.const 2)))",
    "divide": "(f32.store (i32.const 8) (f32.div (f32.const 1) (f32.convert_i32_s (local.get 1))))",
    "nan and return": "(f32.store (i32.const 12) (f32.const nan)) (return (local.get $value))",
    "read track": "(return (i32.add (global.get $seed) (i32.load offset=64 (local.get $value))))",
    "count up": "(i32.store (i32.const 16) (i32.add (i32.load (i32.const 16)) (i32.const 1)))",
}
BRANCHES = "".join(
    f"(if (i32.eq (local.get $act) (i32.const {n})) (then {code}))"
    for n, code in enumerate(ACTS.values())
)
MODULE = bytes(
    wasmtime.wat2wasm(f"""(module (memory (export "memory") 1)
    (global $pose (mut i32) (i32.const 0)) (global $seed (mut i32) (i32.const 0))
    (func $recurse (call $recurse))
    (func (export "track") (param i32) (result i32) (i32.const 64))
    (func (export "start") (param i32) (global.set $seed (local.get 0)))
    (func (export "pose") (result i32) (global.get $pose))
    (func (export "step") (param $act i32) (param $value i32) (result i32)
      {BRANCHES} (i32.const 0)))""")
)
FILE, TOO_LONG = (1000).to_bytes(4, "little"), bytes(65_500)
FILES = {File.of(each).sha256: each for each in (MODULE, FILE, TOO_LONG)}
RULES = WebAssembly("acts", File.of(MODULE), 50, CONTROLS, 400)
STUDIO = StudioTrack(
    id="track-a", seed=7, rules_version=3, laps=1, ruleset=RULES, file=File.of(FILE)
)
TRACKS = {
    "a file": STUDIO,
    "a file past the memory's end": msgspec.structs.replace(STUDIO, file=File.of(TOO_LONG)),
    "a seed, and two laps": msgspec.structs.replace(STUDIO, file=None, laps=2),
    "a course": msgspec.structs.replace(DIRT, seed=300, rules_version=3, ruleset=RULES),
}
LAPS = [
    *([(4, "wait", 0), (3, "return", ms)] for ms in (-1, 0, 79, 80, 8000, 8001)),
    [(2, "count", 2), (1, "count", 1), (1, "count", 2), (1, "count", 5), (1, "return", 150)],
    [(3, "count up", 0), (1, "return", 90)],
    [(300, "count up", 0), (1, "return", 6010)],
    [(400, "count up", 0)],
    *([(1, "count up", 0), (1, act, 0)] for act in ("trap", "recurse", "divide", "read track")),
    *([(1, act, pages)] for act in ("grow", "grow and trap") for pages in (1023, 1024)),
    *([(1, "move pose", at)] for at in (-1, 16_379, 16_380)),
    [(1, "nan and return", -1)],
]
LOAD = "const load = (track) => rally.loadRuleset(track, (file) => `${given.url}/${file.sha256}`);"


@pytest.fixture
def run(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    with hosting(tmp_path) as url:
        yield lambda script, track=STUDIO, **given: run_in_node(
            tmp_path, LOAD + script, url=url, track=msgspec.to_builtins(track), **given
        )


def ruleset_of(track):
    return ruleset_of_track(track, lambda file: FILES[file.sha256])


def test_every_way_that_a_lap_can_end_gets_the_servers_verdict(run):
    laps = [[(ticks, [*ACTS].index(act), value) for ticks, act, value in lap] for lap in LAPS]
    script = """answer(await Promise.all(given.tracks.map(async (track) => {
        const { replay } = await load(track);
        return given.laps.map((inputs) => replay(track, inputs));
    })));"""
    found = run(script, tracks=msgspec.to_builtins([*TRACKS.values()]), laps=laps)
    for (name, track), replays in zip(TRACKS.items(), found, strict=True):
        ruleset = ruleset_of(track)
        for lap, replayed in zip(laps, replays, strict=True):
            verdict = msgspec.structs.asdict(ruleset.judge_one(ruleset.pack(lap), None))
            del verdict["path_hash"]
            assert replayed == verdict | lap_times(ruleset, verdict["splits_ms"]), (name, lap)
    faults = {"void", "impossible_time", "trap", "out_of_memory", "bad_pose", "bad_address"}
    assert {each["reason"] for each in found[0]} == {None, "never_finished", *faults}


def test_steps_are_rounded_clamped_and_recorded_until_the_lap_ends(run):
    script = """const { start, step } = await load(given.track);
    const [state, idle] = [start(given.track), start(given.track)];
    for (const each of [[0.2, 1e6], [-0.2, 4e4], [0, -3.6], [1, 70], [3, 0]]) step(state, ...each);
    for (let n = 0; n < 500; n++) step(idle, 0, 0);
    answer([state.inputs, state.time_ms, state.tick, idle.inputs, idle.reason]);"""
    inputs = [[2, 0, 32_767], [1, 0, -4], [1, 1, 70]]
    assert run(script) == [inputs, 70, 4, [[400, 0, 0]], "never_finished"]


def test_each_misuse_is_an_error_that_names_its_cause(run, tmp_path):
    (tmp_path / ("0" * 64)).write_bytes(MODULE)
    script = """const { track } = given, { start, step, replay } = await load(track);
    const withModule = (sha256) => ({...track, ruleset: {...track.ruleset, module: {sha256}}});
    const tries = [
        () => step(start(track), 0), () => step(start(track), 0, 0, 0),
        () => step(start(track), NaN, 0), () => replay(track, [[1, 12, 0]]),
        () => replay(track, [[400, 0, 0], [1, 0, 0]]), () => start({ ...track, file: null }),
        () => rally.start(track), () => load({ ...track, ruleset: { kind: "trusted" } }),
        () => load(withModule("0".repeat(64))), () => load(withModule("1".repeat(64))),
    ];
    answer(await Promise.all(tries.map((each) => (async () => each())().catch(String))));"""
    causes = [
        *("value must be", "controls are act, value", "not NaN", "from 0 to 11, not 12"),
        *("from 0 to 400, not 401", "Load that of the track", "loadRuleset", '"trusted"'),
        *("is not the file that this track names", "answered 404"),
    ]
    for cause, error in zip(causes, run(script), strict=True):
        assert cause in error


def test_a_built_in_track_loads_the_built_in_physics(run):
    script = "answer((await load(given.track)).step === rally.step)"
    assert run(script, DIRT) is True


def test_eight_controls_are_packed_as_the_server_packs_them(run):
    ranges = [(0, 1), (-127, 127), (0, 255), (0, 256), (-32_768, 32_767), (0, 65_535), (5, 9)]
    controls = tuple(Control(f"c{n}", *each) for n, each in enumerate([*ranges, (-9, -5)]))
    chance = random.Random(1)
    runs = [[n + 250, *(chance.randint(c.min, c.max) for c in controls)] for n in range(40)]
    rules = msgspec.structs.replace(RULES, controls=controls, max_ticks=20_000)
    packed = ruleset_of(msgspec.structs.replace(STUDIO, ruleset=rules)).pack(runs)
    laps = [
        {"inputs": runs, "rules_version": 3, "controls": msgspec.to_builtins(controls)},
        {"inputs": [[60, 0, 1], [12, -8, 5]], "rules_version": 1},
        {"inputs": [[60, 0, 1]], "rules_version": 3},
        {"inputs": [[60, 0, 1]]},
        {"inputs": [[60, 9, 1]], "rules_version": 1},
    ]
    source = (ROOT / "leaderboard/static/client/source/packing.js").as_uri()
    found = run(f"answer(given.laps.map((await import('{source}')).packInputs))", laps=laps)
    unpacked = [lap["inputs"] for lap in laps[2:]]
    assert found == [base64.b64encode(packed).decode(), "ATwADABBBQ==", *unpacked]
