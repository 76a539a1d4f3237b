import time

import pytest
from django.db import Error, connection

from leaderboard.api.problems import as_refusal
from leaderboard.infra import sql


@pytest.mark.stack
def test_a_request_that_stalled_with_a_lock_loses_it_and_is_told_to_try_again(transactional_db):
    def stall():
        with sql.exclusive(sql.Lock.RANKINGS):
            assert sql.run("SHOW idle_in_transaction_session_timeout") == [("5s",)]
            sql.run("SET LOCAL idle_in_transaction_session_timeout = 1")
            time.sleep(0.5)
            sql.run("SELECT 1")

    with pytest.raises(Error) as failure:
        stall()
    assert as_refusal(failure.value).status == 503
    connection.close()
