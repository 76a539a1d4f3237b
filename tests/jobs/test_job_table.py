from types import SimpleNamespace

import pytest

from leaderboard import jobs


@pytest.fixture
def clock(monkeypatch, transactional_db):
    clock = SimpleNamespace(seconds=0.0)

    def sleep(seconds):
        clock.seconds += seconds

    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.seconds, sleep=sleep))
    return clock


def test_a_job_with_a_share_gets_a_burst_and_then_only_its_share(clock):
    worked_s = []

    def endless(now):
        clock.seconds += 0.5
        worked_s.append(0.5)
        return True

    job = jobs.Job("slow", endless, every_s=1, share=0.1)
    assert all(job.step() for _ in range(6))
    while clock.seconds < 1000:
        clock.seconds += not job.step()
    assert 100 <= sum(worked_s) <= 104


def test_a_job_that_fails_is_logged_and_may_run_again(clock, caplog):
    divisors = iter([0, 1])
    job = jobs.Job("fast", lambda now: 1 // next(divisors), every_s=1)
    assert [job.step(), job.step()] == [False, True]
    assert "job failed" in caplog.text


@pytest.mark.parametrize(
    ("laps", "pause_s"),
    [(0, 0), (1, 0), (2, jobs.GATHER_S_PER_LAP), (99, jobs.LONGEST_GATHER_S), (100, 0)],
)
def test_the_next_batch_waits_only_while_laps_come_together_with_no_backlog(clock, laps, pause_s):
    job = jobs.Job("fast", lambda now: laps, every_s=1, full_batch=100)
    assert job.step() == (laps == 100)
    job.gather()
    assert clock.seconds == pause_s
