"""Sends the outbox, signed by the Standard Webhooks scheme.

A step sends one message to each of several webhooks at once, and waits `TIMEOUT_S` at most. A
webhook that fails rests, so a dead receiver costs the slow lane one wait in `LONGEST_REST`,
however many messages it is owed.
"""

import ssl
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from functools import cache

import httpx
import standardwebhooks
import structlog
from django.db import transaction
from django.utils.text import Truncator

from leaderboard.models import Delivery, Webhook
from leaderboard.webhooks.messages import body_of

TIMEOUT_S = 3.0
WEBHOOKS_PER_STEP = 16
# If a worker dies while sending, another takes over after this long.
LEASE = timedelta(minutes=1)
# The wait after each failed attempt. After the last, the message is given up.
BACK_OFF = [timedelta(seconds=s) for s in (5, 30, 120, 600, 3_600, 4 * 3_600, 12 * 3_600, 86_400)]
LONGEST_REST = timedelta(minutes=10)

log = structlog.get_logger(__name__)


def send_webhooks(now: datetime) -> bool:
    """The job. A message may arrive twice, with the same id, but none is lost to a crash."""
    deliveries = _claim(now)
    if not deliveries:
        return False
    # The client's own timeouts cover neither a slow name server nor a reply that trickles in.
    pool = ThreadPoolExecutor(len(deliveries), "webhook")
    posts = [pool.submit(_post, _request(delivery, now)) for delivery in deliveries]
    pool.shutdown(wait=False)
    answered, _ = wait(posts, TIMEOUT_S)
    errors = [post.result() if post in answered else _too_slow() for post in posts]
    for delivery, error in zip(deliveries, errors, strict=True):
        _record(delivery, error, now)
    return not all(errors)


def _claim(now: datetime) -> list[Delivery]:
    """The oldest message that is due for each webhook that this process could lease."""
    due = Delivery.objects.filter(due_at__lte=now)
    ready = Webhook.objects.filter(rests_until__lte=now)
    owed = ready.filter(pk__in=due.values("webhook")).order_by("rests_until")
    claimed = []
    for pk in owed.values_list("pk", flat=True)[:WEBHOOKS_PER_STEP]:
        if not ready.filter(pk=pk).update(rests_until=now + LEASE):
            continue
        if delivery := due.filter(webhook=pk).select_related("webhook").order_by("id").first():
            claimed.append(delivery)
        else:  # Another worker has sent it since the first look.
            Webhook.objects.filter(pk=pk).update(rests_until=now)
    return claimed


def _request(delivery: Delivery, now: datetime) -> tuple[str, dict[str, str], bytes]:
    body, message_id = body_of(delivery, now), f"msg_{delivery.message_id.hex}"
    signer = standardwebhooks.Webhook(delivery.webhook.secret)
    headers = {
        "content-type": "application/json",
        "user-agent": "Rally",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(message_id, now, body.decode()),
    }
    return delivery.webhook.url, headers, body


def _post(request: tuple[str, dict[str, str], bytes]) -> str:
    """Why the attempt failed, or "". The reply's body is never read, nor a redirect followed."""
    url, headers, body = request
    try:
        with httpx.stream(
            "POST", url, headers=headers, content=body, timeout=TIMEOUT_S, verify=_trust()
        ) as response:
            return "" if response.is_success else f"The receiver answered {response.status_code}."
    except httpx.TimeoutException:
        return _too_slow()
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return f"{type(error).__name__}: {error}"


def _record(delivery: Delivery, error: str, now: datetime) -> None:
    webhook, attempts = delivery.webhook, delivery.attempts + 1
    due_at, failures, rest = None, 0, timedelta()
    if error:
        log.warning("a webhook failed", webhook=webhook.pk, attempts=attempts, error=error)
        due_at = now + BACK_OFF[attempts - 1] if attempts <= len(BACK_OFF) else None
        failures = webhook.failures + 1
        rest = min(BACK_OFF[min(failures, len(BACK_OFF)) - 1], LONGEST_REST)
    with transaction.atomic():
        Delivery.objects.filter(pk=delivery.pk).update(
            attempts=attempts,
            due_at=due_at,
            delivered_at=None if error else now,
            error=Truncator(error).chars(200),
        )
        Webhook.objects.filter(pk=webhook.pk).update(failures=failures, rests_until=now + rest)


def _too_slow() -> str:
    return f"The receiver did not answer within {TIMEOUT_S:g} seconds."


@cache
def _trust() -> ssl.SSLContext:
    """Made once, because loading the certificates takes far longer than a request."""
    return httpx.create_ssl_context()
