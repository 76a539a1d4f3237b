"""Health and metrics. They come before the host and HTTPS rules, as probes call by address."""

import secrets
import threading
from collections.abc import Callable

from cachetools import TTLCache, cached
from django.conf import settings
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from leaderboard.infra.redis_client import RedisUnavailable, Script
from rally import metrics

View = Callable[[HttpRequest], HttpResponseBase]

PING = Script("return 1")


def live(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    """Ready means that laps can be accepted, which needs SQL that can write but not Redis."""
    try:
        _write_to_disk()
    except Error:
        return JsonResponse({"status": "unavailable", "away": ["database"]}, status=503)
    try:
        if settings.REDIS_URL:
            PING([])
    except RedisUnavailable:
        return JsonResponse({"status": "degraded", "away": ["redis"]})
    return JsonResponse({"status": "ok", "away": []})


@cached(TTLCache(1, ttl=1), condition=threading.Condition())
def _write_to_disk() -> None:
    """Fails on a read-only database or a full disk. It changes nothing that lasts."""
    with transaction.atomic(), connection.cursor() as cursor:
        table = f"probe_{secrets.token_hex(8)}"
        # Any role may make a temporary table. SQLite would put one on another disk.
        kind = "TEMPORARY" if connection.vendor == "postgresql" else ""
        cursor.execute(f"CREATE {kind} TABLE {table} AS SELECT 1 AS one")
        cursor.execute(f"DROP TABLE {table}")


def scrape(request: HttpRequest) -> HttpResponse:
    token = settings.RALLY_METRICS_TOKEN
    if not token:
        return HttpResponse("Metrics are off.\n", "text/plain", status=404)
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(given.strip(), token):
        return HttpResponse(
            "Send RALLY_METRICS_TOKEN as a bearer token.\n",
            "text/plain",
            status=401,
            headers={"WWW-Authenticate": "Bearer"},
        )
    return HttpResponse(metrics.report(timezone.now()), CONTENT_TYPE_LATEST)


PROBES = {"/health/live": live, "/health/ready": ready, "/metrics": scrape}


def answer_probes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        probe = PROBES.get(request.path.rstrip("/"))
        if probe is None:
            return get_response(request)
        response = probe(request)
        response.headers["Cache-Control"] = "no-store"
        return response

    return middleware
