import asyncio

from leaderboard.infra.threads import GroupCommit
from tests import asgi


def together(handle, *waves):
    """Each wave of items is given at once, after the wave before has been answered."""

    async def give():
        commit = GroupCommit(handle)
        return [await asyncio.gather(*map(commit, wave), return_exceptions=True) for wave in waves]

    return asgi.run(give())


def test_requests_that_come_together_share_a_call_and_each_gets_its_own_outcome():
    groups, bad = [], ValueError("negative")

    def double(items):
        groups.append(items)
        return [bad if item < 0 else 2 * item for item in items]

    assert together(double, [0], [1, -1, 2]) == [[0], [2, bad, 4]]
    assert groups == [[0], [1, -1, 2]]


def test_a_call_that_raises_fails_its_group_and_not_the_next():
    def invert(items):
        return [1 / item for item in items]

    failed, served = together(invert, [0, 1], [2])
    assert ([type(each) for each in failed], served) == ([ZeroDivisionError] * 2, [0.5])


def test_a_request_that_is_cancelled_is_still_handled_and_spoils_no_other():
    handled = []

    def keep(items):
        handled.extend(items)
        return items

    async def give():
        commit = GroupCommit(keep)
        commit("cancelled").cancel()
        return await commit("kept")

    assert (asgi.run(give()), handled) == ("kept", ["cancelled", "kept"])
