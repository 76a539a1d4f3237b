"""One attempt to post a message, signed by the Standard Webhooks scheme."""

import asyncio
import ssl
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import httpx
import standardwebhooks
from django.utils.http import parse_http_date_safe

from leaderboard.models import Delivery

TIMEOUT_S = 30.0
LONGEST_RETRY_AFTER = timedelta(days=1)


class Outcome(NamedTuple):
    """`error` is empty on success."""

    error: str = ""
    is_gone: bool = False
    retry_after: timedelta = timedelta()


def post(delivery: Delivery, body: bytes, now: datetime) -> Outcome:
    message_id = f"msg_{delivery.message_id.hex}"
    signer = standardwebhooks.Webhook(delivery.webhook.secret)
    headers = {
        "content-type": "application/json",
        "user-agent": "Rally",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(message_id, now, body.decode()),
    }
    try:
        response = asyncio.run(_exchange(delivery.webhook.url, headers, body))
    except TimeoutError:
        return Outcome(f"The receiver did not answer within {TIMEOUT_S:g} seconds.")
    except Exception as error:  # A proxy variable or a proxy can raise much besides HTTPError.
        return Outcome(f"{type(error).__name__}: {error}")
    if response.is_success:
        return Outcome()
    return Outcome(
        f"The receiver answered {response.status_code}.",
        is_gone=response.status_code == httpx.codes.GONE,
        retry_after=_retry_after(response.headers.get("retry-after", ""), now),
    )


async def _exchange(url: str, headers: dict[str, str], body: bytes) -> httpx.Response:
    """The reply's body is never read, nor a redirect followed.

    It is asynchronous for the deadline: httpx's own timeouts never end a reply that trickles in.
    """
    async with (
        asyncio.timeout(TIMEOUT_S),
        httpx.AsyncClient(timeout=None, verify=_trust()) as client,
        client.stream("POST", url, headers=headers, content=body) as response,
    ):
        return response


def _retry_after(header: str, now: datetime) -> timedelta:
    """The header is a number of seconds or a date. Anything else asks for no wait."""
    if header.isdecimal():
        seconds = float(header)
    else:
        seconds = (parse_http_date_safe(header) or 0) - now.timestamp()
    return timedelta(seconds=min(max(seconds, 0), LONGEST_RETRY_AFTER.total_seconds()))


@cache
def _trust() -> ssl.SSLContext:
    """Made once, because loading the certificates takes far longer than a request."""
    return httpx.create_ssl_context()
