from itertools import permutations

import pytest
from django.db import connection

from leaderboard.laps import claims, verifying
from leaderboard.laps.storing import Entry
from leaderboard.laps.submitting import submit
from leaderboard.models import Lap
from leaderboard.players.tokens import Caller
from leaderboard.replay.inputs import pack
from tests.moderation.acting import act


def padded(lap, ticks):
    return lap | {"inputs": [*lap["inputs"], [ticks, 3, 2]]}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_lap_received_first_owns_its_path_whatever_order_workers_finish_in(game, order):
    owner, thief, lap = game.player("Owner"), game.player("Thief"), game.lap()
    ids = [game.send(by, padded(lap, n)) for n, by in enumerate((owner, thief, owner), 1)]
    work = claims.claim_new(game.now).laps
    for index in order:
        verifying.record(verifying.replay([work[index]]), game.now)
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


def resend(game, players, lap, first_padding):
    """Sends the lap once from each player, padded anew each time, and has them all replayed."""
    entries = [
        Entry(Caller(by.id, False), game.board(), pack(padded(lap, n)["inputs"]), lap["time_ms"])
        for n, by in enumerate(players, first_padding)
    ]
    lap_ids = [receipt.lap_id for receipt in submit(entries, game.now)]
    game.work()
    return lap_ids


@pytest.mark.embedded
@pytest.mark.parametrize("sender", ["owner", "disqualified owner", "thief", "many thieves"])
def test_a_resent_path_costs_the_same_however_often_it_was_sent(game, sender):
    def steps_of_one_more(padding):
        """SQLite counts the steps of its statements, which no load on the machine changes."""
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        [lap_id] = resend(game, senders[:1], lap, padding)
        connection.connection.set_progress_handler(None, 1)
        assert Lap.objects.get(pk=lap_id).status == expected
        return len(steps)

    owner, lap = game.player(), game.lap()
    [original] = resend(game, [owner], lap, 1)
    if sender == "disqualified owner":
        act(game, "disqualify", original)
    expected = {"owner": "verified", "disqualified owner": "disqualified"}.get(sender, "rejected")
    thieves = [game.player() for _ in range(20 if sender == "many thieves" else 1)]
    senders = [owner] if "owner" in sender else thieves
    resend(game, senders, lap, 100)
    early = steps_of_one_more(2)
    resend(game, senders * (400 // len(senders)), lap, 1_000)
    assert steps_of_one_more(3) < early + 200
