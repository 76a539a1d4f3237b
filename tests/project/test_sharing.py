import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.sharing import CROWD, Shared
from tests.servers import eventually

LONGER_THAN_ANY_TEST_S = 3600


class Doubler:
    """Its first call lasts until `may_end`, so that a line forms behind it."""

    def __init__(self):
        self.groups, self.may_end = [], threading.Event()

    def __call__(self, items):
        self.groups.append(sorted(items))
        self.may_end.wait()
        return [ValueError(item) if item < 0 else 2 * item for item in items]


def line_up(pool, shared, doubler, items):
    calls = [pool.submit(shared, 0)]
    eventually(lambda: doubler.groups)
    calls += [pool.submit(shared, item) for item in items]
    eventually(lambda: len(shared._line) == len(calls))
    doubler.may_end.set()
    return calls


def test_those_who_waited_share_a_call_and_each_gets_its_own_outcome():
    doubler = Doubler()
    with ThreadPoolExecutor(4) as pool:
        first, second, bad, third = line_up(pool, Shared(doubler), doubler, [1, -1, 2])
    assert [call.result() for call in (first, second, third)] == [0, 2, 4]
    with pytest.raises(ValueError, match="-1"):
        bad.result()
    assert doubler.groups == [[0], [-1, 1, 2]]


def test_after_a_crowd_the_next_call_waits_for_as_many_and_no_longer():
    doubler = Doubler()
    shared = Shared(doubler, gather_s=LONGER_THAN_ANY_TEST_S)
    with ThreadPoolExecutor(CROWD) as pool:
        line_up(pool, shared, doubler, range(1, CROWD))[0].result()
        assert shared(CROWD) == 2 * CROWD
    assert doubler.groups == [[0], list(range(1, CROWD + 1))]


def test_a_crowd_that_does_not_return_holds_nobody_for_long():
    doubler = Doubler()
    with ThreadPoolExecutor(CROWD) as pool:
        calls = line_up(pool, Shared(doubler, gather_s=0.01), doubler, range(1, CROWD))
    assert [call.result() for call in calls] == list(range(0, 2 * CROWD, 2))
