"""Tells web processes which boards have changed, for the streams that follow them."""

import msgspec

from leaderboard.infra.bus import Channel

Revisions = dict[str, int]  # by the board's name

channel = Channel("revisions")
decode = msgspec.msgpack.Decoder(Revisions).decode


def publish(revisions: Revisions) -> None:
    channel.publish(msgspec.msgpack.encode(revisions))
