"""Successful responses, and how they may be cached."""

from http.cookies import SimpleCookie
from typing import Any

import msgspec
import xxhash
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified
from django.http.response import ResponseHeaders

JSON = "application/json"

# A date names one track for ever, while `today` moves on.
FIXED = "public, max-age=86400, immutable"
REVALIDATE = "no-cache"


class _OwnHeaders(ResponseHeaders):
    def __init__(self, headers: dict[str, str]) -> None:
        self._store = {name.lower(): (name, value) for name, value in headers.items()}

    def items(self) -> Any:
        return self._store.values()


class _Reply(HttpResponse):
    """Skips Django's checks and conversions, so `headers` must hold no text of a client's."""

    closed = False
    _charset = _handler_class = _reason_phrase = None

    def __init__(self, body: bytes, status: int, headers: dict[str, str]) -> None:
        self.status_code = status
        self.headers = _OwnHeaders(headers)
        self.cookies = SimpleCookie()
        self._container = [body]
        self._resource_closers: list[object] = []


def reply(value: object, status: int = 200) -> HttpResponse:
    headers = {"Content-Type": JSON, "Cache-Control": "no-store"}
    return _Reply(msgspec.json.encode(value), status, headers)


def cacheable(
    request: HttpRequest, body: bytes, cache_control: str = REVALIDATE, content_type: str = JSON
) -> HttpResponse:
    """A response with an ETag, or 304 if the client has it."""
    etag = f'"{xxhash.xxh3_64_hexdigest(body)}"'
    # A copy cached for a request with no Origin lacks the CORS headers.
    headers = {"ETag": etag, "Cache-Control": cache_control, "Vary": "Origin"}
    if etag in request.META.get("HTTP_IF_NONE_MATCH", ""):
        return HttpResponseNotModified(headers=headers)
    return _Reply(body, 200, headers | {"Content-Type": content_type})
