"""The outermost middleware: who is asking, a request id, latency, and the request log.

It runs on every API request, so each step here costs about a microsecond.
"""

import ipaddress
import itertools
import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from time import perf_counter
from typing import Any

import structlog
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from rally import logs, metrics

SLOW_REQUEST_S = 1.0
REMEMBERED_ADDRESSES = 4096
LONGEST_ADDRESS = 60
LONGEST_LOGGED_PATH = 200
PROXY_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")

View = Callable[[HttpRequest], HttpResponseBase]
log = structlog.get_logger(__name__)


class Edge:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response
        self.proxies = settings.RALLY_TRUSTED_PROXIES
        self.logs_everything = settings.RALLY_LOG_REQUESTS
        self.identify = lru_cache(REMEMBERED_ADDRESSES)(self._identify)
        self.id_prefix = secrets.token_hex(4)
        self.serials = itertools.count(1)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started = perf_counter()
        meta = request.META
        meta["REMOTE_ADDR"], is_proxy = self.identify(meta.get("REMOTE_ADDR", ""))
        request_id = (is_proxy and self._believe(meta)) or f"{self.id_prefix}-{next(self.serials)}"
        mark = logs.REQUEST_ID.set(request_id)
        try:
            response = self.get_response(request)
            response.headers["X-Request-ID"] = request_id
            elapsed_s = perf_counter() - started
            status = response.status_code
            metrics.latency(
                request.path.startswith("/api/"), request.method == "GET", status
            ).observe(elapsed_s)
            if status == 500 or elapsed_s > SLOW_REQUEST_S or self.logs_everything:
                # Never the query or the headers, where secrets travel.
                log.info(
                    "request",
                    method=request.method,
                    path=request.path[:LONGEST_LOGGED_PATH],
                    status=status,
                    elapsed_ms=round(elapsed_s * 1000, 1),
                )
            return response
        finally:
            logs.REQUEST_ID.reset(mark)

    def _identify(self, text: str) -> tuple[str, bool]:
        """The address in its usual spelling ("" if it is none), and whether it is our proxy."""
        try:
            address = ipaddress.ip_address(text)
        except ValueError:
            return "", False
        # A dual-stack socket shows an IPv4 client as ::ffff:1.2.3.4.
        address = getattr(address, "ipv4_mapped", None) or address
        return str(address), any(address in network for network in self.proxies)

    def _believe(self, meta: dict[str, Any]) -> str:
        """Applies a trusted proxy's headers, and returns its request id if it sent one."""
        # Each proxy appends its peer. All that stands left of the first stranger is hearsay.
        for hop in reversed(meta.get("HTTP_X_FORWARDED_FOR", "").split(",")):
            address, is_proxy = self.identify(hop.strip()[:LONGEST_ADDRESS])
            meta["REMOTE_ADDR"] = address or meta["REMOTE_ADDR"]
            if not is_proxy:
                break
        if meta.get("HTTP_X_FORWARDED_PROTO", "").lower() == "https":
            meta["wsgi.url_scheme"] = "https"
        request_id: str = meta.get("HTTP_X_REQUEST_ID", "")
        return request_id if PROXY_REQUEST_ID.fullmatch(request_id) else ""
