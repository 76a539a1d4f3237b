"""Prometheus metrics. Those of laps come from SQL, so every web process reports the same."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

from django.db import Error
from django.db.models import Count, Min
from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from leaderboard.laps.arrivals import first_id_since
from leaderboard.models import Lap

RECENT = timedelta(minutes=5)

LATENCY = Histogram(
    "rally_request_seconds",
    "Time taken to answer a request.",
    ["area", "method", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 1, 5),
    registry=None,
)


@cache
def latency(is_api: bool, is_get: bool, status: int) -> Histogram:
    """The series of a request. No label holds a client's text, so their number is bounded."""
    return LATENCY.labels("api" if is_api else "site", "GET" if is_get else "other", str(status))


class Laps(Collector):
    def __init__(self, now: datetime) -> None:
        self.now = now

    def collect(self) -> Iterator[Metric]:
        try:
            gauges = list(self._read())
        except Error:
            gauges = []
        yield GaugeMetricFamily("rally_database_up", "Whether SQL answers.", value=bool(gauges))
        yield from gauges

    def _read(self) -> Iterator[Metric]:
        pending = Lap.objects.filter(verdict="pending").aggregate(
            laps=Count("*"), oldest=Min("received_at")
        )
        yield GaugeMetricFamily(
            "rally_backlog_laps", "Laps that wait for a verdict.", value=pending["laps"]
        )
        yield GaugeMetricFamily(
            "rally_oldest_pending_seconds",
            "Age of the oldest lap that waits for a verdict.",
            value=max(0, (self.now - (pending["oldest"] or self.now)).total_seconds()),
        )
        verdicts = GaugeMetricFamily(
            "rally_recent_verdicts",
            "Verdicts on the laps received in the last five minutes.",
            labels=["verdict", "reason"],
        )
        recent = Lap.objects.filter(pk__gte=first_id_since(self.now - RECENT))
        counts = recent.exclude(verdict="pending").values_list("verdict", "reason").order_by()
        for verdict, reason, laps in counts.annotate(Count("pk")):
            verdicts.add_metric([verdict, reason or ""], laps)
        yield verdicts


def report(now: datetime) -> bytes:
    registry = CollectorRegistry()
    registry.register(Laps(now))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(LATENCY)
    return generate_latest(registry)
