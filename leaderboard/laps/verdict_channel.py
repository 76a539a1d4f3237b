"""Tells web processes of new verdicts, for the requests that wait for them."""

from collections.abc import Callable, Collection

import msgspec

from leaderboard.infra.bus import Channel
from leaderboard.laps.lookup import Summary, summaries

# By lap id: its summary, or None if a listener who wants it must read SQL.
Verdicts = dict[int, Summary | None]

_channel = Channel("verdicts")
_decoder = msgspec.msgpack.Decoder(Verdicts)


def publish(awaited: Collection[int], others: Collection[int]) -> None:
    """Call it once rankings include these laps. Of the `others`, only the ids are sent."""
    verdicts: Verdicts = dict.fromkeys(others) | {lap.id: lap for lap in summaries(awaited)}
    _channel.publish(msgspec.msgpack.encode(verdicts))


def subscribe(listener: Callable[[Verdicts], object]) -> None:
    _channel.subscribe(lambda message: listener(_decoder.decode(message)))
