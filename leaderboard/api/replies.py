"""Successful responses, and how they may be cached."""

import msgspec
import xxhash
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified

JSON = "application/json"

# A date names one track for ever, while `today` moves on.
FIXED = "public, max-age=86400, immutable"
REVALIDATE = "no-cache"


def reply(value: object, status: int = 200) -> HttpResponse:
    response = HttpResponse(msgspec.json.encode(value), JSON, status=status)
    response["Cache-Control"] = "no-store"
    return response


def cacheable(
    request: HttpRequest, body: bytes, cache_control: str = REVALIDATE, content_type: str = JSON
) -> HttpResponse:
    """A response with an ETag, or 304 if the client has it."""
    etag = f'"{xxhash.xxh3_64_hexdigest(body)}"'
    if etag in request.META.get("HTTP_IF_NONE_MATCH", ""):
        response: HttpResponse = HttpResponseNotModified()
    else:
        response = HttpResponse(body, content_type)
    response["ETag"] = etag
    response["Cache-Control"] = cache_control
    # A copy cached for a request with no Origin lacks the CORS headers.
    response["Vary"] = "Origin"
    return response
