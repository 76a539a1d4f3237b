"""Reads the URLs that operators type: a webhook's receiver, or a server for a command."""

from contextlib import suppress

import httpx


def parse_web_url(text: str) -> httpx.URL | None:
    """Django's own check refuses a host without a dot, which is how containers are named."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text)
        has_host = url.host and "%" not in url.host and 0 < (url.port or 80) < 2**16
        if has_host and url.scheme in ("http", "https"):
            return url
    return None
