from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from leaderboard import jobs, wakeups
from rally import celery, lanes
from tests.fixtures import NOON


def test_a_job_with_a_share_gets_a_burst_and_then_only_its_share(monkeypatch):
    clock = SimpleNamespace(seconds=0.0, worked=0.0)

    def endless(now):
        clock.seconds += 0.5
        clock.worked += 0.5
        return True

    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    monkeypatch.setattr(jobs, "JOBS", [jobs.Job("slow", endless, share=0.1)])
    assert all(jobs.run_lane("slow", NOON) for _ in range(6))
    while clock.seconds < 1000:
        clock.seconds += not jobs.run_lane("slow", NOON)
    assert 100 <= clock.worked <= 104


def test_a_job_that_fails_holds_up_no_other(monkeypatch):
    table = [jobs.Job("fast", lambda now: 1 / 0), jobs.Job("fast", lambda now: True)]
    monkeypatch.setattr(jobs, "JOBS", table)
    assert jobs.run_lane("fast", NOON)


def test_an_alert_lane_looks_again_and_again_without_being_woken(monkeypatch):
    passes = iter([False] * 3)
    monkeypatch.setattr(jobs, "run_lane", lambda lane, now: next(passes))
    monkeypatch.setattr(lanes, "processes", Mock())
    monkeypatch.setattr(lanes, "_drop_broken_connection", Mock())
    monkeypatch.setitem(wakeups.ALERT_UNTIL, "slow", 0)
    monkeypatch.setattr(wakeups.EVENTS["slow"], "wait", Mock(side_effect=TimeoutError))
    with pytest.raises(TimeoutError):
        lanes.run("slow", sweep_s=60)
    celery.wake("slow", 600)
    with pytest.raises(StopIteration):
        lanes.run("slow", sweep_s=60)
