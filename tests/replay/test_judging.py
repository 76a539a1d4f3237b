import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from leaderboard.driver.laps import drive
from leaderboard.replay import compiled, interpreted
from leaderboard.replay.inputs import pack
from leaderboard.rulesets.verdicts import explain
from tests import ROOT
from tests.replay.samples import DIRT, FLAT, MIXED, verdict, wild_runs
from trackgen import course as layout
from trackgen.course import STOCK_TICKS
from trackgen.course_checking import check_course


def python(code, cwd=ROOT, **env):
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True, text=True)


def test_compiled_and_interpreted_verdicts_are_equal(track):
    runs = [drive(track, seed=n, skill=n / 4).inputs for n in range(5)]
    laps = [(pack(each), None) for each in (*runs, *(wild_runs(track, n) for n in range(8)))]
    assert compiled.judge(track, laps) == interpreted.judge(track, laps)


def test_replaying_a_then_b_then_a_gives_one_verdict_on_a_in_any_thread(track):
    a, b = ((pack(drive(track, seed=n, skill=n).inputs), None) for n in (1, 0))
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda _: compiled.judge(track, [a, b, a] * 20), range(8)))
    first, second = batches[0][:2]
    assert first != second
    assert batches == [[first, second, first] * 20] * 8


def test_padding_and_inputs_that_do_nothing_keep_the_path_hash():
    runs = drive(DIRT, seed=1, skill=0.8).inputs
    original = verdict(DIRT, [(9, 0, 0), *runs])
    assert verdict(DIRT, [(9, 0, 0), *runs, (500, 8, 5)]) == original
    assert verdict(DIRT, [(2, 8, 0), (7, 0, 0), *runs]) == original  # At rest, steering is idle.
    assert -(2**63) <= original.path_hash < 2**63


def test_the_same_path_on_another_course_has_another_hash():
    course = DIRT.course.copy()
    course[layout.GATE_REACH] += 1
    runs = drive(DIRT, seed=1, skill=0.8).inputs
    here, there = verdict(DIRT, runs), verdict(msgspec.structs.replace(DIRT, course=course), runs)
    assert here.time_ms == there.time_ms
    assert here.path_hash != there.path_hash


@pytest.mark.parametrize("engine", [compiled, interpreted])
def test_stored_inputs_that_are_too_long_stop_at_the_limit(engine):
    [found] = engine.judge(DIRT, [(b"\x01\xff\xff\xff\xff\x40\x40", None)])
    assert (found.reason, found.tick) == ("never_finished", STOCK_TICKS)


@pytest.mark.parametrize("track", [MIXED, FLAT], ids=["dirt", "circuit"])
def test_a_damaged_course_is_refused_or_replays_within_its_bounds(track):
    """The interpreter checks the indexes that the kernel does not."""
    laps, refused = [(pack([(100, 0, 5), (150, 5, 1)]), None)], 0
    for place in range(track.course[layout.BODY] + 40):
        for value in (-100_000, -1, 0, 17, 19_999, 2**70):
            course = [*track.course[:place], value, *track.course[place + 1 :]]
            damaged = msgspec.structs.replace(track, course=course)
            try:
                found = compiled.judge(damaged, laps)
            except ValueError:
                refused += 1
            else:
                assert found == interpreted.judge(damaged, laps)
    assert refused > 100


@pytest.mark.parametrize("size", [0, 5, 25, -1])
def test_a_course_cut_short_is_refused(track, size):
    with pytest.raises(ValueError, match="The track's course must"):
        check_course(track.course[:size])


def test_interpreting_and_tracing_do_not_load_numba():
    code = "import sys, leaderboard.replay.ghosts; print({'numba', 'django'} & {*sys.modules})"
    assert python(code).stdout == "set()\n"


def test_changed_rules_are_recompiled_and_then_fail_the_golden_lap(tmp_path):
    for package in ("leaderboard/replay", "leaderboard/rulesets", "trackgen"):
        ignore = shutil.ignore_patterns("__pycache__", "static")
        shutil.copytree(ROOT / package, tmp_path / package, ignore=ignore)
    (tmp_path / "leaderboard/__init__.py").touch()

    def load():
        code = "import leaderboard.replay.compiled"
        return python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))

    assert load().returncode == 0
    assert list((tmp_path / "cache").rglob("*.nbc"))
    truck = tmp_path / "leaderboard/replay/physics/truck.py"
    truck.write_text(truck.read_text() + "WHEEL_RATE += 1\n")
    assert "fails its known lap" in load().stderr


def test_each_reason_is_explained_with_its_numbers():
    assert "tick 77" in explain("never_finished", 77, None)
    assert "tick 77" in explain("missed_checkpoint", 77, None)
    assert "41250 ms" in explain("time_differs", 77, 41250)
