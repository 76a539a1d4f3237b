"""Replies as the async front and Django both send them, and how they may be cached."""

from collections.abc import AsyncGenerator
from typing import NamedTuple

import msgspec
import xxhash
from django.http import HttpResponse, HttpResponseNotModified

from leaderboard.api.context import RequestContext

JSON = "application/json"
EVENT_STREAM = "text/event-stream"

# A date names one track for ever, while `today` moves on.
FIXED = "public, max-age=86400, immutable"
REVALIDATE = "no-cache"


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""
    rest: AsyncGenerator[bytes] | None = None  # of a body that an async view goes on making

    def for_django(self) -> HttpResponse:
        if self.status == HttpResponseNotModified.status_code:
            return HttpResponseNotModified(headers=self.headers)
        return HttpResponse(self.body, status=self.status, headers=self.headers)


def reply(value: object, status: int = 200) -> Reply:
    headers = {"Content-Type": JSON, "Cache-Control": "no-store"}
    return Reply(status, headers, msgspec.json.encode(value))


def cacheable(
    context: RequestContext,
    body: bytes,
    cache_control: str = REVALIDATE,
    content_type: str = JSON,
    *,
    digest: str = "",
) -> Reply:
    """A reply with an ETag, or 304 if the client has it. `digest` saves hashing the body."""
    etag = f'"{digest or xxhash.xxh3_64_hexdigest(body)}"'
    headers = {"ETag": etag, "Cache-Control": cache_control}
    if etag in context.headers.get("if-none-match", ""):
        return Reply(304, headers)
    return Reply(200, headers | {"Content-Type": content_type}, body)
