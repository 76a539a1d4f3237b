import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.replay.inputs import pack, unpack
from leaderboard.rulesets.inputs import MAX_TICKS, Runs, TimeMs


def ticks_of(runs):
    return [(steer, buttons) for ticks, steer, buttons in runs for _ in range(ticks)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 300), st.integers(-8, 8), st.integers(0, 7)), max_size=50))
def test_packing_keeps_every_tick_however_the_runs_are_split(runs):
    assert ticks_of(unpack(pack(runs))) == ticks_of(runs)
    assert pack(runs) == pack((1, *controls) for controls in ticks_of(runs))


def test_the_stored_bytes_are_pinned():
    assert pack([(300, -8, 0), (1, 8, 7), (1, 8, 7)]) == bytes([1, 44, 1, 2, 0, 0, 135])


def test_whole_floats_pack_as_integers_do():
    runs = msgspec.json.decode("[[8.0, -8.0, 1.0], [2, -8, 1], [1e1, -0.0, 5]]", type=Runs)
    assert pack(runs) == pack([(10, -8, 1), (10, 0, 5)])


@pytest.mark.parametrize(
    "run",
    ["8.5,0,1", '"8",0,1', "true,0,1", "0,0,1", "54001,0,1", "1,9,1", "1,-9.0,1", "1,0,8", "1,0"],
)
def test_a_malformed_run_is_refused(run):
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(f"[[{run}]]", type=Runs)


@pytest.mark.parametrize("text", ["0", "900001", "1.5", '"1"', "true"])
def test_a_malformed_time_is_refused(text):
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(text, type=TimeMs)


def test_a_lap_may_fill_the_limit_but_not_pass_it():
    assert unpack(pack([(MAX_TICKS, 0, 1)])) == [(MAX_TICKS, 0, 1)]
    with pytest.raises(ValueError, match="last 270000 ticks, and a lap has at most 54000"):
        pack([(MAX_TICKS, 0, 1)] * 5)


@pytest.mark.parametrize("packed", [b"", b"\x02\x01\x00\x41", b"\x01\x01\x00"])
def test_bytes_of_another_format_are_refused(packed):
    with pytest.raises(ValueError, match="not packed inputs"):
        unpack(packed)
