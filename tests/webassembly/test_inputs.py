"""Runs of a module's controls, as JSON and packed."""

import json
from base64 import b64encode
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard import limits
from tests.webassembly.modules import CONTROLS, cart, ruleset_of
from trackgen.rulesets import Control

RULESET = ruleset_of(cart())
RUNS = st.tuples(
    st.integers(1, 300), st.sampled_from([-127, 0, 127]), st.sampled_from([0, 1, 256, 1000])
)


def text(hexadecimal):
    return b64encode(bytes.fromhex(hexadecimal)).decode()


def test_the_packing_is_the_documented_one():
    ruleset = ruleset_of(cart(), controls=(CONTROLS[0], Control("gas", 0, 255)))
    assert ruleset.pack([[30, 0, 255], [2, -127, 0]]) == bytes.fromhex("02 1e00 0200 7f00 ff00")
    assert RULESET.pack([[1, 1, 1000]]) == bytes.fromhex("02 0100 80 e803")


@given(st.lists(RUNS, min_size=1, max_size=20))
def test_equal_inputs_give_equal_bytes_however_they_are_written(runs):
    packed, equal = RULESET.pack(runs), groupby(runs, lambda run: run[1:])
    assert RULESET.unpack(packed) == [(sum(run[0] for run in same), *held) for held, same in equal]
    assert RULESET.pack([list(map(float, run)) for run in runs]) == packed
    assert RULESET.pack(b64encode(packed).decode()) == packed


def test_packed_neighbours_are_merged():
    assert RULESET.unpack(RULESET.pack(text("02 0100 0001 8080 e803 e803"))) == [(257, 1, 1000)]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ([[1, 128, 0]], r"at most 127 - at `\$.inputs\[0\]\[1\]`.*steer from -127 to 127, gas"),
        ([[1, 0, -1]], "at least 0"),
        ([[1, 0.5, 0]], "a whole number"),
        ([[0, 0, 0]], "at least 1"),
        ([[1, 0]], "length 3"),
        ([], "length >= 1"),
        ([[45_000, 0, 0], [1, 0, 0]], "last 45001 ticks"),
        (text("02 0100 ff e803"), "out of range"),
        (text("02 0100 80 e903"), "out of range"),
        (text("02 0000 80 e803"), "out of range"),
        (text("02 ffff 80 e803"), "last 65535 ticks"),
        (text("01 0100 80 e803"), "format 2"),
        (text("02 0100 80"), "5 bytes for each run"),
        (text("02"), "have 0 runs"),
        ("", "format 2"),
        ("not base64!", "base64"),
    ],
)
def test_inputs_that_break_a_rule_are_refused_with_it(inputs, said):
    with pytest.raises(ValueError, match=said):
        RULESET.pack(inputs)


@pytest.mark.parametrize("count", [1, 2, 8])
def test_the_longest_legal_lap_fits_a_request(count):
    ruleset = ruleset_of(cart(), controls=(Control("axis", -32_768, 32_767),) * count)
    runs = [[1, *[-32_768 + tick % 2] * count] for tick in range(ruleset.max_ticks)]
    body = {"inputs": runs, "time_ms": 900_000, "ticket": "t" * 200, "rules_version": 3}
    assert len(json.dumps(body)) <= limits.LAP_BODY_BYTES
    assert len(ruleset.pack(runs)) * 4 / 3 < limits.LAP_BODY_BYTES / 1.01
    assert ruleset.max_ticks >= 14_000
