import io
import json
import subprocess
import sys
from itertools import accumulate

import msgspec
import pytest
from django.core.management import CommandError, call_command

from leaderboard.driver.laps import drive
from scripts.throwaway import RALLY
from tests.replay.samples import BUGGY, DIRT, FLAT
from tests.trackgen.layouts import QUARRY, build
from trackgen.vehicles import tuned

LAP = msgspec.to_builtins(drive(DIRT, seed=1, skill=0.8))
TEXT = json.dumps(LAP)


@pytest.fixture
def verify(tmp_path):
    def run(content, *options, track=DIRT.id):
        """The lines printed, and the error if there was one."""
        file, out, error = tmp_path / "lap.json", io.StringIO(), None
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            call_command("verify", track, str(file), *options, stdout=out)
        except CommandError as caught:
            error = str(caught)
        return list(map(json.loads, out.getvalue().splitlines())), error

    return run


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        json.dumps(LAP, indent=2).replace("\n", "\r\n"),
        f"\n{TEXT}\n\n".encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(json.loads(TEXT, parse_int=float)),
        json.dumps({"inputs": LAP["inputs"]}),
        json.dumps(LAP | {"ticket": "abc", "rules_version": 1}),
        json.dumps([LAP]),
    ],
    ids=["plain", "pretty", "bom", "utf-16", "floats", "no claim", "request body", "list"],
)
def test_a_lap_counts_however_it_was_saved(verify, content):
    [report], error = verify(content)
    assert (report["status"], report["time_ms"], error) == ("verified", LAP["time_ms"], None)


@pytest.mark.parametrize("honest", [2, 60])
def test_one_forged_lap_among_several_is_named(verify, honest):
    reports, error = verify("\n".join([TEXT] * honest + [json.dumps(LAP | {"time_ms": 1000})]))
    assert [report["reason"] for report in reports] == [None] * honest + ["time_differs"]
    assert f"Lap {honest + 1}: The inputs replay to {LAP['time_ms']} ms" in error


def test_a_trace_has_the_start_and_every_tick_and_then_the_verdict(verify):
    (*states, report), _ = verify(TEXT, "--trace")
    assert [state["tick"] for state in states] == list(range(report["tick"] + 1))
    assert (states[0]["x"], states[0]["y"]) == (DIRT.grid[0].x * 65536, DIRT.grid[0].y * 65536)
    assert (states[-1]["finish_ms"], states[-1]["splits"]) == (LAP["time_ms"], report["splits_ms"])


def test_a_track_may_be_a_file(verify, tmp_path):
    (tmp_path / "track.json").write_bytes(msgspec.json.encode(FLAT))
    lap = msgspec.json.encode(drive(FLAT, seed=1, skill=1))
    [report], _ = verify(lap, track=str(tmp_path / "track.json"))
    assert report["status"] == "verified"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "There is no lap in"),
        (f"{TEXT}\n{TEXT[:50]}", "Cannot read lap 2 of"),
        ('{"time_ms": 5}', "missing required field `inputs`"),
        ('{"inputs": [[1, 9, 1]]}', "$.inputs[0][1]"),
        ('{"inputs": [[NaN, 0, 1]]}', "$.inputs[0][0]"),
        ('{"inputs": [[18000, 0, 1], [1, 0, 0]]}', "at most 18000"),
        (json.dumps(LAP | {"rules_version": 2}), "rules version 2"),
        ("[" * 100_000, "Cannot read lap 1 of"),
    ],
    ids=["empty", "cut short", "no inputs", "steer", "nan", "too long", "other rules", "deep"],
)
def test_a_bad_file_gets_its_cause_and_no_verdict(verify, content, message):
    reports, error = verify(content)
    assert reports == []
    assert message in error


@pytest.mark.parametrize(("error_ms", "status"), [(0, 0), (1, 1)])
def test_standard_input_is_read_and_the_exit_status_says_whether_it_counts(
    tmp_path, monkeypatch, error_ms, status
):
    monkeypatch.setenv("RALLY_DATA_DIR", str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", "from rally.cli import main; main()", "verify", DIRT.id, "-"],
        input=json.dumps(LAP | {"time_ms": LAP["time_ms"] + error_ms}),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, json.loads(done.stdout)["time_ms"]) == (status, LAP["time_ms"])
    assert not list(tmp_path.rglob("*.sqlite*"))


def test_a_trace_ends_quietly_when_its_reader_leaves(tmp_path):
    (tmp_path / "lap.json").write_text(TEXT)
    command = [*RALLY, "verify", DIRT.id, tmp_path / "lap.json", "--trace"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["tick"] == 0
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_trace_of_several_laps_ends_with_each_laps_time(verify, tmp_path):
    track, file = tuned(build(QUARRY), BUGGY, 3), tmp_path / "track.json"
    file.write_bytes(msgspec.json.encode(track))
    lap = msgspec.to_builtins(drive(track, seed=1, skill=0.8)) | {"rules_version": 2}
    (*states, report), error = verify(json.dumps(lap), "--trace", track=str(file))
    assert error is None
    assert [state["tick"] for state in states] == list(range(report["tick"] + 1))
    assert states[-1]["splits"] == report["splits_ms"]
    assert list(accumulate(report["lap_times_ms"])) == report["splits_ms"][1::2]
    assert (len(report["lap_times_ms"]), report["best_lap_ms"]) == (3, min(report["lap_times_ms"]))
