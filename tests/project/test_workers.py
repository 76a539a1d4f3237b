import json
import subprocess
import sys

import httpx
import pytest
import redis

from rally import celery
from scripts.services import is_alive
from tests.project.laps import Racer
from tests.servers import eventually


@pytest.mark.parametrize("command", ["worker", "beat"])
def test_celery_commands_say_that_they_need_the_stack(unstarted, command):
    assert "DATABASE_URL and REDIS_URL" in unstarted.rally(command, check=False).stderr


@pytest.mark.stack
def test_only_workers_load_numba(server):
    def load_numba(service):
        maps = (each.path for process in service.family() for each in process.memory_maps())
        return any("llvmlite" in path for path in maps)

    racer = Racer(server)
    assert racer.verdict(*racer.drive()) == "verified"
    assert load_numba(server.worker)
    assert not load_numba(server.web)


@pytest.mark.stack
def test_wake_ups_do_not_pile_up_without_a_worker(settings):
    assert all(celery.enqueue("verify_new_laps") for _ in range(5))
    with redis.Redis.from_url(settings.REDIS_URL) as broker:
        assert broker.llen("rally.fast") == 1


@pytest.mark.stack
def test_celerys_own_tools_show_the_jobs_at_work(server):
    def tasks_run():
        command = [sys.executable, "-m", "celery", "-A", "rally", "inspect", "stats", "--json"]
        shown = subprocess.run(command, env=server.env, capture_output=True, text=True).stdout
        workers = json.loads(shown or "{}").values()
        return {name for worker in workers for name in worker["total"]}

    eventually(lambda: tasks_run() >= {"rally.verify_new_laps", "rally.plan_next_board"})


@pytest.mark.stack
def test_work_resumes_by_itself_after_each_outage(start_server):
    stack = start_server(RALLY_WEB_PROCESSES="1", CELERY_BROKER_URL="memory://")
    racer = Racer(stack)
    laps = iter(racer.drive(6))

    def readiness():
        return httpx.get(f"{stack.url}/health/ready").json()["status"]

    stack.redis.freeze()
    assert racer.verdict(next(laps)) == "verified"
    assert readiness() == "degraded"
    stack.redis.restart()
    eventually(lambda: readiness() == "ok")

    stack.postgres.freeze()
    assert racer.send(next(laps)).status_code == 503
    stack.postgres.stop()
    refused = racer.send(next(laps))
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    assert readiness() == "unavailable"
    stack.postgres.start()
    eventually(lambda: readiness() == "ok")
    assert racer.verdict(next(laps)) == "verified"

    lanes = [process for process in stack.worker.family()[1:] if process.num_threads() > 1]
    for process in lanes:
        process.kill()
    eventually(lambda: not any(map(is_alive, lanes)))
    assert racer.verdict(next(laps)) == "verified"

    # The worker hears Celery again: with beat stopped, it empties the queue.
    stack.beat.stop()
    assert racer.verdict(next(laps)) == "verified"
    with redis.Redis.from_url(stack.env["REDIS_URL"]) as broker:
        eventually(lambda: broker.llen("rally.fast") == 0)
