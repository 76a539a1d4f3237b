"""Tells web processes which rooms to read again. They also poll, in case a message is lost."""

from collections.abc import Callable, Collection

import msgspec
from django.db import transaction
from django.db.models import Q

from leaderboard.infra.bus import Channel
from leaderboard.models import Member, Presence

_channel = Channel("rooms")


def announce(room_pks: Collection[int], *, recount: bool = False) -> None:
    """`recount` says that the points of past heats may have changed."""

    def publish() -> None:
        _channel.publish(msgspec.msgpack.encode((list(room_pks), recount)))

    if room_pks:
        transaction.on_commit(publish, robust=True)


def announce_player(player_id: int) -> None:
    """For a change that the player's live rooms must see: a name, a token, a ban or a decision."""
    joined = Member.objects.filter(player=player_id).values("room")
    live = Presence.objects.filter(Q(player=player_id) | Q(room__in=joined))
    announce(set(live.values_list("room", flat=True)), recount=True)


def subscribe(listener: Callable[[list[int], bool], object]) -> None:
    _channel.subscribe(lambda message: listener(*msgspec.msgpack.decode(message)))
