import re
from datetime import UTC, datetime, timedelta

import httpx

from leaderboard.models import Lap
from rally import metrics
from tests.project.laps import Racer


def test_a_running_server_is_live_and_ready(server):
    assert httpx.get(f"{server.url}/health/live").json() == {"status": "ok"}
    assert httpx.get(f"{server.url}/health/ready").json() == {"status": "ok", "away": []}


def test_metrics_are_off_by_default(client):
    assert client.get("/metrics").status_code == 404


def test_probes_need_neither_the_host_name_nor_https(client, settings, db):
    settings.ALLOWED_HOSTS, settings.SECURE_SSL_REDIRECT = ["rally.example"], True
    assert client.get("/health/ready", HTTP_HOST="10.0.0.7").status_code == 200


def test_metrics_show_backlog_verdicts_and_latency_to_their_token(start_server):
    server = start_server(RALLY_METRICS_TOKEN="for prometheus")
    racer = Racer(server)
    assert racer.verdict({"inputs": [[2000, 0, 0]], "time_ms": 33_000}) == "rejected"

    assert httpx.get(f"{server.url}/metrics").status_code == 401
    text = httpx.get(
        f"{server.url}/metrics", headers={"Authorization": "Bearer for prometheus"}
    ).text
    assert "rally_backlog_laps 0.0" in text
    assert re.search(r'rally_recent_verdicts{reason="\w+",verdict="rejected"} 1.0', text)
    assert 'rally_request_seconds_count{area="api",method="other",status="202"} 1.0' in text


def test_the_backlog_shows_its_size_and_age(db):
    now = datetime(2026, 9, 7, 12, tzinfo=UTC)
    for age_s in (90, 30):
        received_at = now - timedelta(seconds=age_s)
        Lap.objects.create(
            player_id=1, board_id=1, time_ms=age_s, inputs_digest=0, received_at=received_at
        )
    text = metrics.report(now).decode()
    assert "rally_backlog_laps 2.0" in text
    assert "rally_oldest_pending_seconds 90.0" in text
