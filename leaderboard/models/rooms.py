"""Rooms and their members."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.models.boards import Board
from leaderboard.models.players import Player


class Room(models.Model):
    """Rooms are never deleted, which is what keeps a code from being used again."""

    board = models.OneToOneField(Board, models.PROTECT, primary_key=True, related_name="room")
    code = models.CharField(max_length=8, unique=True)
    maker = models.ForeignKey(Player, models.PROTECT, related_name="+")
    next = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")
    is_public = models.BooleanField(default=False)  # made by quick race
    heat_count = models.IntegerField(default=0)
    next_heat_at = models.DateTimeField(null=True)  # in a public room, once two are ready
    due_at = models.DateTimeField(null=True)  # when time alone may next change the room
    revision = models.BigIntegerField(default=0)  # rises with each change

    class Meta:
        db_table = "room"
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="room_due")
        ]

    def __str__(self) -> str:
        return self.code


class Member(models.Model):
    room = models.ForeignKey(Room, models.PROTECT, related_name="members", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="memberships")
    # The row of a removed member stays, to keep them out of the room and its ranking.
    removed = models.BooleanField(default=False)
    offline_since = models.DateTimeField(null=True, default=timezone.now)  # null while online
    ready = models.BooleanField(default=False)

    class Meta:
        db_table = "member"
        constraints = [models.UniqueConstraint(fields=["room", "player"], name="member_once")]

    @property
    def is_online(self) -> bool:
        return self.offline_since is None
