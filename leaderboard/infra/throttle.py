"""Counts against rate limits: in Redis, or in this process while there is no Redis.

A whole batch of laps is counted in one round trip, which no rate-limiting library offers.
"""

import ipaddress
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import msgspec
from django.conf import settings

from leaderboard.infra.caches import Cache
from leaderboard.infra.redis_client import RedisUnavailable, Script
from leaderboard.limits import Rate
from leaderboard.refusals import Refusal

Charge = tuple[Rate, str | int, int]  # the rate, whose it is, and how much to count

# It takes a JSON list of charges, each [request's number, key, cost, most allowed, window].
# It gives the position of each one that was refused. `_count_locally` does the same.
_COUNT = Script("""
local refused, refused_request = {}, nil
for i, charge in ipairs(cjson.decode(ARGV[1])) do
  local request, key, cost, most, seconds = unpack(charge)
  if request ~= refused_request then
    local count = redis.call('INCRBY', key, cost)
    if count == cost then redis.call('EXPIRE', key, seconds) end
    if count + (cost == 0 and 1 or 0) > most then
      redis.call('DECRBY', key, cost)
      refused_request = request
      refused[#refused + 1] = i - 1
    end
  end
end
return refused
""")

_counts: Cache[int] = Cache(50_000)
_counting = threading.Lock()


def address_of(remote: str) -> str:
    """Whom an address counts as. One IPv6 subscriber has a whole /64."""
    if ":" not in remote:
        return remote
    address = ipaddress.IPv6Address(remote)
    return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))


def scaled(most: int) -> int:
    scale: float = settings.RALLY_RATE_SCALE
    return math.ceil(most * scale)


def spend_each(requests: Sequence[Sequence[Charge]], now: datetime) -> list[Refusal | None]:
    """Counts each request's charges in order, until one would pass its rate and is refused.

    That charge and the later ones are not counted, so put a player's own rate before those that
    they share. A charge of 0 asks whether there is room for one more.
    """
    second = int(now.timestamp())
    terms = [
        (index, f"rally:{what}:{who}:{second // seconds}", cost, scaled(most), seconds)
        for index, charges in enumerate(requests)
        for (what, most, seconds, _), who, cost in charges
    ]
    try:
        refused = _COUNT([], msgspec.json.encode(terms))
    except RedisUnavailable:
        refused = _count_locally(terms)
    refusals: list[Refusal | None] = [None] * len(requests)
    rates = [rate for charges in requests for rate, _, _ in charges] if refused else []
    for position in refused:
        index, _, _, most, seconds = terms[position]
        refusals[index] = Refusal(
            "rate_limited",
            f"Too many {rates[position].what}: the limit is {most:,} in {seconds} seconds.",
            retry_after_s=seconds - second % seconds,
        )
    return refusals


def _count_locally(terms: list[tuple[int, str, int, int, int]]) -> list[int]:
    refused, refused_request = [], None
    with _counting:
        for position, (request, key, cost, most, _) in enumerate(terms):
            if request == refused_request:
                continue
            count = _counts.get(key) or 0
            if count + (cost or 1) > most:
                refused_request = request
                refused.append(position)
            else:
                _counts.put(key, count + cost)
    return refused


def spend(rate: Rate, who: str | int, now: datetime, cost: int = 1) -> None:
    if refusal := spend_each([[(rate, who, cost)]], now)[0]:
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
