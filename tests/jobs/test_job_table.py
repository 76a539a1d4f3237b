from types import SimpleNamespace

from leaderboard import jobs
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
