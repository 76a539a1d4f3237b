"""The outermost ASGI middleware: who is asking, a request id, latency, and the request log."""

import ipaddress
import itertools
import re
import secrets
from collections.abc import Awaitable, Callable
from functools import lru_cache
from time import perf_counter

import structlog
from django.conf import settings

from leaderboard.infra.transfers import Message, Receive, Scope, Send
from rally import logs, metrics

SLOW_REQUEST_S = 1.0
REMEMBERED_ADDRESSES = 4096
LONGEST_ADDRESS = 60
LONGEST_LOGGED_PATH = 200
PROXY_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# Some proxies add the client's port: 192.0.2.1:5000, or [2001:db8::1]:5000.
WITH_PORT = re.compile(r"\[(.*)\](?::[0-9]+)?|([0-9.]+):[0-9]+")

log = structlog.get_logger(__name__)


class RequestContextMiddleware:
    """It leaves the request's headers in `scope["state"]["headers"]`, by their lower-case names."""

    def __init__(self, app: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self.app = app
        self.proxies = settings.RALLY_TRUSTED_PROXIES
        self.logs_everything = settings.RALLY_LOG_REQUESTS
        self.identify = lru_cache(REMEMBERED_ADDRESSES)(self._identify)
        self.id_prefix = secrets.token_hex(4)
        self.serials = itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, state = perf_counter(), scope["state"]
        state["headers"] = _headers_of(scope)
        request_id = self._apply_proxy_headers(scope) or f"{self.id_prefix}-{next(self.serials)}"
        logs.REQUEST_ID.set(request_id)

        def send_with_id(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                message["headers"].append((b"x-request-id", request_id.encode()))
                # A long poll is as slow as its client asks, which says nothing of the server.
                elapsed_s = perf_counter() - started - state.get("waited_s", 0)
                self._record(scope, message["status"], elapsed_s)
            return send(message)

        await self.app(scope, receive, send_with_id)

    def _record(self, scope: Scope, status: int, elapsed_s: float) -> None:
        method, path = scope["method"], scope["path"]
        metrics.latency(path.startswith("/api/"), method == "GET", status).observe(elapsed_s)
        if status == 500 or elapsed_s > SLOW_REQUEST_S or self.logs_everything:
            # Never the query or the headers, where secrets travel.
            log.info(
                "request",
                method=method,
                path=path[:LONGEST_LOGGED_PATH],
                status=status,
                elapsed_ms=round(elapsed_s * 1000, 1),
            )

    def _identify(self, text: str) -> tuple[str, bool]:
        """The address in its usual spelling ("" if it is none), and whether it is our proxy."""
        with_port = WITH_PORT.fullmatch(text)
        try:
            address = ipaddress.ip_address(with_port[1] or with_port[2] if with_port else text)
        except ValueError:
            return "", False
        # A dual-stack socket shows an IPv4 client as ::ffff:1.2.3.4.
        address = getattr(address, "ipv4_mapped", None) or address
        return str(address), any(address in network for network in self.proxies)

    def _apply_proxy_headers(self, scope: Scope) -> str:
        """Sets the client and the scheme. Returns the request id, if a trusted proxy sent one."""
        headers, request_id = scope["state"]["headers"], ""
        client, is_proxy = self.identify(scope["client"][0])
        if is_proxy:
            # Ignore addresses before the first untrusted hop: the client can forge them.
            for hop in reversed(headers.get("x-forwarded-for", "").split(",")):
                address, is_proxy = self.identify(hop.strip()[:LONGEST_ADDRESS])
                client = address or client
                if not is_proxy:
                    break
            # Each proxy appends the scheme that it saw, so the first is the client's.
            if headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower() == "https":
                scope["scheme"] = "https"
            request_id = headers.get("x-request-id", "")
        scope["client"] = (client, 0)
        return request_id if request_id and PROXY_REQUEST_ID.fullmatch(request_id) else ""


def _headers_of(scope: Scope) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        if name in headers:
            value = f"{headers[name]}{'; ' if name == 'cookie' else ','}{value}"
        headers[name] = value
    return headers
