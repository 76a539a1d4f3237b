"""Rally on services as hosts provide them, and as they fail."""

import os
import resource
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest
import redis
from django.db import OperationalError, connection
from psycopg.conninfo import conninfo_to_dict

from leaderboard.api.problems import as_refusal
from leaderboard.infra import redis_client, sql
from scripts.services import free_port
from scripts.throwaway import Stack
from tests.project.laps import Racer
from tests.servers import eventually, need

UNFINISHED = {"inputs": [[1, 0, 0]], "time_ms": 1}


class Hosted(Stack):
    """PostgreSQL behind pgbouncer in transaction mode, and a Redis URL with options."""

    def start_rally(self):
        self.direct_url, port = self.env["DATABASE_URL"], free_port()
        given = conninfo_to_dict(self.direct_url)
        (self.folder / "users").write_text(f'"rally" "{given["password"]}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={given['port']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        url = self.env["DATABASE_URL"] = self.direct_url.replace(f":{given['port']}/", f":{port}/")
        command = [need("pgbouncer"), *["--user=nobody"] * (os.geteuid() == 0), "pgbouncer.ini"]
        self.add("pgbouncer", command, lambda: not psycopg.connect(url).close()).start()
        redis_url = urlsplit(self.env["REDIS_URL"])
        options = f"health_check_interval=10&db=2&password={redis_url.password}"
        self.env["REDIS_URL"] = f"redis://127.0.0.1:{redis_url.port}?{options}"
        super().start_rally()


@pytest.fixture(scope="module")
def server():
    with Hosted(durable=False, RALLY_RATE_SCALE="100") as hosted:
        yield hosted


def readiness(server):
    reply = httpx.get(f"{server.url}/health/ready")
    return reply.status_code, reply.json()["status"]


@pytest.mark.stack
def test_laps_are_judged_through_a_pooler_in_transaction_mode(server):
    racer = Racer(server)
    assert [racer.verdict(lap) for lap in racer.drive(20)] == ["verified"] * 20
    assert racer.api.get("/players/me/export").json()["laps"]
    with redis.Redis.from_url(server.env["REDIS_URL"]) as client:
        assert {each["db"] for each in client.client_list() if each["cmd"] == "brpop"} == {"2"}
    assert not any("Traceback" in service.output() for service in server.services)


@contextmanager
def read_only(server):
    def choose(value):
        with psycopg.connect(server.direct_url, autocommit=True) as database:
            database.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            database.execute("SELECT pg_reload_conf()")

    choose("on")
    try:
        yield
    finally:
        choose("off")


@pytest.mark.stack
def test_a_read_only_database_is_not_ready_and_refuses_laps_for_now(server):
    racer = Racer(server)
    with read_only(server):
        eventually(lambda: readiness(server) == (503, "unavailable"))
        assert racer.send(UNFINISHED).status_code == 503
        login = racer.api.get(f"{server.url}/admin/login/")
        form = {"username": "a", "password": "b", "csrfmiddlewaretoken": login.cookies["csrftoken"]}
        assert racer.api.post(login.url, data=form).status_code == 503
    eventually(lambda: readiness(server) == (200, "ok"))
    assert racer.verdict(UNFINISHED) == "rejected"


@pytest.mark.stack
def test_laps_are_judged_while_redis_is_a_replica_and_rally_then_reconnects(server):
    racer, family = Racer(server), server.worker.family()
    first, second = racer.drive(2)
    with redis.Redis.from_url(server.env["REDIS_URL"]) as client:
        before = {each["id"] for each in client.client_list() if each["cmd"] == "evalsha"}
        client.replicaof("127.0.0.1", free_port())
        try:
            assert racer.verdict(first) == "verified"
            # Behind one address, only a new connection would reach the new primary.
            assert before - {each["id"] for each in client.client_list()}
        finally:
            client.replicaof("NO", "ONE")
        assert racer.verdict(second) == "verified"
        server.beat.stop()
        eventually(lambda: client.llen("rally.fast") == 0)
    assert server.worker.family() == family


@pytest.mark.embedded
def test_a_database_that_cannot_grow_is_not_ready(start_server):
    embedded = start_server()
    racer = Racer(embedded)
    assert racer.verdict(UNFINISHED) == "rejected"
    for process in embedded.web.family():
        process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    eventually(lambda: readiness(embedded) == (503, "unavailable"))
    assert racer.send(UNFINISHED | {"time_ms": 2}).status_code == 503


def test_a_faulty_statement_is_a_bug_with_a_traceback(transactional_db, caplog):
    with pytest.raises(Exception, match="syntax") as raised:
        sql.run("SELEC 1")
    assert as_refusal(raised.value).code == "server_error"
    assert "request failed" in caplog.text


@pytest.mark.stack
def test_a_deadlock_is_retried_and_is_no_outage(transactional_db):
    deadlock = "DO $$ BEGIN RAISE deadlock_detected; END $$"
    statements = iter([deadlock, "SELECT 1"])
    assert sql.retry_deadlocks(lambda: sql.run(next(statements))) == [(1,)]
    with pytest.raises(OperationalError) as raised:
        sql.retry_deadlocks(lambda: connection.cursor().execute(deadlock))
    assert not sql.is_unavailable(raised.value)


@pytest.mark.stack
def test_a_faulty_script_is_logged_as_a_bug_and_redis_stays_in_use(caplog):
    with pytest.raises(redis_client.RedisUnavailable):
        redis_client.Script("return nil + 1")([])
    assert "a redis command failed" in caplog.text
    assert redis_client.Script("return 1")([]) == 1
