import time

import pytest
from django.db import Error, connection

from leaderboard.accounts.locking import locked_account
from leaderboard.api.problems import as_refusal
from leaderboard.infra import sql
from leaderboard.rooms.advancing import changing_room


@pytest.mark.stack
@pytest.mark.parametrize("lock", ["rankings", "room", "account"])
def test_a_request_that_stalled_with_a_lock_loses_it_and_is_told_to_try_again(game, lock):
    player = game.player()
    room = game.board(game.post("rooms", {"seed": 12345}, player).json()["board"])
    locks = {
        "rankings": sql.exclusive(sql.Lock.RANKINGS),
        "room": changing_room(room.pk, game.now),
        "account": locked_account(player.id),
    }

    def stall():
        with locks[lock]:
            assert sql.run("SHOW idle_in_transaction_session_timeout") == [("5s",)]
            sql.run("SET LOCAL idle_in_transaction_session_timeout = 1")
            time.sleep(0.5)
            sql.run("SELECT 1")

    with pytest.raises(Error) as failure:
        stall()
    assert as_refusal(failure.value).status == 503
    connection.close()
