"""Counts against rate limits: in Redis, or in this process while there is no Redis.

A whole batch of laps is counted in one round trip, which no rate-limiting library offers.
"""

import ipaddress
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings

from leaderboard.caches import Cache
from leaderboard.limits import Rate
from leaderboard.redis_link import RedisAway, Script
from leaderboard.refusals import Refusal

Charge = tuple[Rate, str | int, int]  # the rate, whose it is, and how much to count

_COUNT = Script("""
local counts = {}
for i, key in ipairs(KEYS) do
  local cost = ARGV[2 * i - 1]
  counts[i] = redis.call('INCRBY', key, cost)
  if counts[i] == tonumber(cost) then redis.call('EXPIRE', key, ARGV[2 * i]) end
end
return counts
""")

_counts: Cache[int] = Cache(50_000)
_counting = threading.Lock()


def address_of(remote: str) -> str:
    """Whom an address counts as. One IPv6 subscriber has a whole /64."""
    if ":" not in remote:
        return remote
    address = ipaddress.IPv6Address(remote)
    return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))


def spend_each(charges: Sequence[Charge], now: datetime) -> list[Refusal | None]:
    """Counts every charge, and gives a refusal for each that is over its rate.

    A charge of 0 asks whether there is room for one more.
    """
    if not charges:
        return []
    second = int(now.timestamp())
    keys = [f"rally:{rate.what}:{who}:{second // rate.seconds}" for rate, who, _ in charges]
    try:
        counts = _COUNT(keys, *(n for rate, _, cost in charges for n in (cost, rate.seconds)))
    except RedisAway:
        with _counting:
            counts = [
                _counts.put(key, (_counts.get(key) or 0) + cost)
                for key, (_, _, cost) in zip(keys, charges, strict=True)
            ]
    scale = settings.RALLY_RATE_SCALE
    return [
        None if count + (not cost) <= math.ceil(rate.most * scale) else _refusal(rate, second)
        for (rate, _, cost), count in zip(charges, counts, strict=True)
    ]


def spend(rate: Rate, who: str | int, now: datetime, cost: int = 1) -> None:
    if refusal := spend_each([(rate, who, cost)], now)[0]:
        raise refusal


@contextmanager
def guessing(rate: Rate, who: str, now: datetime) -> Iterator[None]:
    """Counts look-ups that find nothing. Past the rate even a right guess is refused."""
    spend(rate, who, now, cost=0)
    try:
        yield
    except Refusal as refusal:
        if refusal.code == "not_found":
            spend(rate, who, now)
        raise


def _refusal(rate: Rate, second: int) -> Refusal:
    most = math.ceil(rate.most * settings.RALLY_RATE_SCALE)
    return Refusal(
        "rate_limited",
        f"Too many {rate.what}: the limit is {most:,} in {rate.seconds} seconds.",
        retry_after_s=rate.seconds - second % rate.seconds,
    )
