import base64
import struct

import pytest

from leaderboard.replay.inputs import pack
from tests import ROOT
from tests.fixtures import RACE1, refusal

LAPS = f"boards/{RACE1}/laps"


def packing(runs, version=1):
    """As docs/api.md describes it."""
    lengths = b"".join(struct.pack("<H", ticks) for ticks, _, _ in runs)
    return bytes([version]) + lengths + bytes((steer + 8) * 8 + held for _, steer, held in runs)


def text(runs, version=1):
    return base64.b64encode(packing(runs, version)).decode()


def test_the_example_in_the_manual_is_right():
    runs = [[60, 0, 1], [12, -8, 5]]
    assert f'`{runs}` is `"{text(runs)}"`' in (ROOT / "docs/api.md").read_text()


def test_packed_inputs_are_the_same_lap_as_their_runs_however_they_are_spelled(game):
    player, lap = game.player(), game.lap()
    runs = lap["inputs"]
    assert base64.b64encode(pack(runs)).decode() == text(runs)
    lap_id = game.send(player, lap | {"inputs": text(runs)})
    unmerged = [[1, steer, held] for ticks, steer, held in runs for _ in range(ticks)]
    for spelling in (
        runs,
        text(unmerged),
        base64.encodebytes(packing(runs)).decode(),
        base64.urlsafe_b64encode(packing(runs)).decode().rstrip("="),
    ):
        resent = game.post(LAPS, lap | {"inputs": spelling}, player)
        assert (resent.status_code, resent.json()["id"]) == (200, lap_id)
    game.work()
    practised = game.post(f"tracks/{RACE1}/practice", {"inputs": text(runs)}).json()
    assert game.read(f"laps/{lap_id}")["path_hash"] == practised["path_hash"]


@pytest.mark.parametrize(
    ("inputs", "says"),
    [
        ("", "format 1"),
        ("[[60, 0, 1]]", "base64"),
        ("é", "base64"),
        (text([]), "0 runs"),
        (text([[60, 0, 1]], version=2), "format 1"),
        (text([[60, 0, 1]])[:-4], "format 1"),
        (text([[0, 0, 1]]), "out of range"),
        (text([[60, 9, 0]]), "out of range"),
        (text([[18_000, 0, 0], [1, 0, 1]]), "18001 ticks"),
    ],
)
def test_a_bad_packing_is_refused_with_its_cause(game, inputs, says):
    refused = game.post(LAPS, {"inputs": inputs, "time_ms": 1000}, game.player())
    assert refusal(refused) == (400, "malformed")
    assert says in refused.json()["detail"]
