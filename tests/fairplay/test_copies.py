from itertools import permutations

import pytest

from leaderboard.laps import claims, verifying


def padded(lap, ticks):
    return lap | {"inputs": [*lap["inputs"], [ticks, 3, 2]]}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_lap_received_first_owns_its_path_whatever_order_workers_finish_in(game, order):
    owner, thief, lap = game.player("Owner"), game.player("Thief"), game.lap()
    ids = [game.send(by, padded(lap, n)) for n, by in enumerate((owner, thief, owner), 1)]
    work, _ = claims.claim_new(game.now)
    for index in order:
        verifying.record(verifying.replay([work[index]], game.now), game.now)
    assert [game.read(f"laps/{lap_id}")["reason"] for lap_id in ids] == [None, "copy", None]
    assert [row["lap"] for row in game.ranking()["standings"]] == ids[:1]


def test_a_path_is_owned_across_rooms_that_share_a_track(game):
    owner, thief = game.player(), game.player()
    first, second = (game.post("rooms", {"seed": 5}, by).json()["board"] for by in (owner, thief))
    assert game.race(owner, first, seed=1)["status"] == "verified"
    assert game.race(thief, second, seed=1)["reason"] == "copy"


def test_a_lap_with_a_wrong_time_owns_nothing(game):
    game.send(game.player(), game.lap() | {"time_ms": 1})
    assert game.race(game.player(), seed=1)["status"] == "verified"
