"""Days, rooms, and the boards that they hold."""

from datetime import datetime
from functools import cached_property

import msgspec
from django.db import models
from django.db.models import Q

from leaderboard.models.players import Player
from trackgen.spec import Spec


class Seal(models.Model):
    """The secret of a sealed day. It exists before the day does, so its hash can be published."""

    date = models.DateField(primary_key=True)
    secret = models.CharField(max_length=64)

    class Meta:
        db_table = "seal"


class Day(models.Model):
    """A day that has opened. Its instants are kept, so a new time zone cannot move it."""

    date = models.DateField(primary_key=True)
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField(db_index=True)
    accepts_until = models.DateTimeField()
    secret = models.CharField(max_length=64, blank=True)
    archived_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "day"

    def __str__(self) -> str:
        return self.date.isoformat()

    def is_archived(self, now: datetime) -> bool:
        """Never while it takes laps, although a clock that ran ahead may have marked it so."""
        return self.archived_at is not None and now >= self.accepts_until


class Board(models.Model):
    """The ranking of a daily race, of a day's set, or of a room. A set has no track."""

    id = models.AutoField(primary_key=True)
    name = models.CharField(max_length=32, unique=True)
    day = models.ForeignKey(Day, models.PROTECT, null=True, related_name="boards")
    part_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="races")
    track_spec = models.JSONField(null=True)
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()
    accepts_until = models.DateTimeField(db_index=True)
    planned_at = models.DateTimeField(null=True)
    # Rises with each change to this board's bests.
    revision = models.BigIntegerField(default=0)
    # Names this board in Redis and in caches, where another database's ids may linger.
    nonce = models.CharField(max_length=16)

    class Meta:
        db_table = "board"
        indexes = [
            models.Index(
                fields=["closes_at"],
                condition=Q(planned_at__isnull=True, track_spec__isnull=False),
                name="board_unplanned",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_set(self) -> bool:
        return self.track_spec is None

    @property
    def is_room(self) -> bool:
        return self.day_id is None

    @property
    def room_code(self) -> str:
        return self.name.removeprefix("room-")

    @property
    def race(self) -> int:
        """The number of a daily race."""
        return int(self.name[-1])

    @cached_property
    def spec(self) -> Spec:
        return msgspec.convert(self.track_spec, Spec)

    def public_lap_id(self, lap_pk: int) -> str:
        """A room's has a secret ending, or counting through ids would find the room's code."""
        return f"{lap_pk}-{self.nonce[:8]}" if self.is_room else str(lap_pk)


class Medal(models.Model):
    """A time to beat, with the inputs that prove it can be driven."""

    class Kind(models.TextChoices):
        PAR = "par"
        GOLD = "gold"
        SILVER = "silver"
        BRONZE = "bronze"

    board = models.ForeignKey(Board, models.PROTECT, related_name="medals", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    time_ms = models.IntegerField()
    inputs = models.BinaryField()
    path_hash = models.BigIntegerField(db_index=True)

    class Meta:
        db_table = "medal"
        constraints = [models.UniqueConstraint(fields=["board", "kind"], name="medal_once")]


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
