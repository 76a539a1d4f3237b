"""Boards, and their medals."""

from functools import cached_property

import msgspec
from django.db import models
from django.db.models import Q

from leaderboard.models.events import Round
from leaderboard.models.files import stored_ruleset
from leaderboard.rulesets.interface import Ruleset
from leaderboard.rulesets.timed_by import TimedBy, timed_by
from trackgen.spec import Spec

# For each job that follows changes to bests, the field that says since when a board has had some.
TOP_SCAN, SCREENING, ANNOUNCING = FOLLOWERS = "top_scan_due", "screening_due", "announcing_due"


class Board(models.Model):
    """A ranking. Its track and its policy are fixed when it opens."""

    class Kind(models.TextChoices):
        RACE = "race"  # one track of a round
        SET = "set"  # the sum of a round's races, with no track of its own
        ROOM = "room"

    id = models.AutoField(primary_key=True)
    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=8, choices=Kind)
    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="boards")
    part_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="races")
    race = models.IntegerField(default=0)  # a race's number in its round, from 1
    track_id = models.CharField(max_length=80, blank=True, db_index=True)
    track_spec = models.JSONField(null=True)
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()
    accepts_until = models.DateTimeField(db_index=True)

    members_only = models.BooleanField(default=False)
    publishes_inputs = models.BooleanField(default=False)  # once its round is archived
    flag_depth = models.IntegerField(default=0)  # how many of its top laps are examined
    copy_checks = models.BooleanField(default=True)
    is_trusted = models.BooleanField(default=False, db_default=False)  # a game's server times it

    planned_at = models.DateTimeField(null=True)
    # Rises with each change to this board's bests.
    revision = models.BigIntegerField(default=0)
    # Revisions: see `rankings.changes`.
    top_scan_due = models.BigIntegerField(null=True)
    screening_due = models.BigIntegerField(null=True)
    announcing_due = models.BigIntegerField(null=True)
    # Names this board in Redis and in caches, where another database's ids may linger.
    nonce = models.CharField(max_length=16)

    class Meta:
        db_table = "board"
        indexes = [
            models.Index(
                fields=["closes_at"],
                condition=Q(planned_at__isnull=True, track_spec__isnull=False),
                name="board_unplanned",
            ),
            *(
                models.Index(
                    fields=[due], condition=Q((f"{due}__isnull", False)), name=f"board_{due}"
                )
                for due in FOLLOWERS
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_set(self) -> bool:
        return self.kind == Board.Kind.SET

    @property
    def is_room(self) -> bool:
        return self.kind == Board.Kind.ROOM

    @property
    def timed_by(self) -> TimedBy:
        return timed_by(self.is_trusted)

    @property
    def room_code(self) -> str:
        return self.name.removeprefix("room-")

    @property
    def its_round(self) -> Round:
        """For callers that know that it is no room."""
        assert self.round is not None
        return self.round

    @cached_property
    def spec(self) -> Spec:
        return msgspec.convert(self.track_spec, Spec)

    @cached_property
    def ruleset(self) -> Ruleset:
        return stored_ruleset(self.spec)

    def public_lap_id(self, lap_pk: int) -> str:
        """A room's has a secret ending, or counting through ids would find the room's code."""
        return f"{lap_pk}-{self.nonce[:8]}" if self.members_only else str(lap_pk)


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


class ReferenceMedal(models.Model):
    """A studio's lap, which gives a medal to each board that is planned on its track."""

    pk = models.CompositePrimaryKey("track_id", "kind")
    track_id = models.CharField(max_length=80)
    kind = models.CharField(max_length=8, choices=Medal.Kind)
    time_ms = models.IntegerField()
    inputs = models.BinaryField()

    class Meta:
        db_table = "reference_medal"
        default_permissions = ()
