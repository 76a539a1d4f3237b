"""Rooms and their members."""

from django.db import models

from leaderboard.models.boards import Board
from leaderboard.models.players import Player


class Room(models.Model):
    """Rooms are never deleted, which is what keeps a code from being used again."""

    board = models.OneToOneField(Board, models.PROTECT, primary_key=True, related_name="room")
    code = models.CharField(max_length=8, unique=True)
    maker = models.ForeignKey(Player, models.PROTECT, related_name="+")
    next = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")

    class Meta:
        db_table = "room"

    def __str__(self) -> str:
        return self.code


class Member(models.Model):
    room = models.ForeignKey(Room, models.PROTECT, related_name="members", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="memberships")
    # The row of a removed member stays, to keep them out of the room and its ranking.
    removed = models.BooleanField(default=False)

    class Meta:
        db_table = "member"
        constraints = [models.UniqueConstraint(fields=["room", "player"], name="member_once")]
