import httpx


def test_a_running_server_is_live_and_ready(server):
    assert httpx.get(f"{server.url}/health/live").json() == {"status": "ok"}
    assert httpx.get(f"{server.url}/health/ready").json() == {"status": "ok", "away": []}


def test_metrics_are_off_by_default(client):
    assert client.get("/metrics").status_code == 404


def test_probes_need_neither_the_host_name_nor_https(client, settings, db):
    settings.ALLOWED_HOSTS, settings.SECURE_SSL_REDIRECT = ["rally.example"], True
    assert client.get("/health/ready", HTTP_HOST="10.0.0.7").status_code == 200
