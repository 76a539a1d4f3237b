"""What a studio publishes: layouts, vehicles, rulesets and events, and the rounds of each event."""

from datetime import UTC, datetime

from django.db import models
from django.db.models import Q

from leaderboard import limits

DAILY = "daily"  # the slug of the daily race
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)  # when a permanent round closes


class PublishedLayout(models.Model):
    name = models.CharField(primary_key=True, max_length=limits.GAME_NAME_CHARACTERS)
    layout = models.JSONField()  # a `trackgen.spec.Layout`

    class Meta:
        db_table = "layout"
        default_permissions = ()


class PublishedVehicle(models.Model):
    name = models.CharField(primary_key=True, max_length=limits.GAME_NAME_CHARACTERS)
    handling = models.JSONField()  # a `trackgen.track.Vehicle`

    class Meta:
        db_table = "vehicle"
        default_permissions = ()


class PublishedRuleset(models.Model):
    name = models.CharField(primary_key=True, max_length=limits.GAME_NAME_CHARACTERS)
    ruleset = models.JSONField()  # a `trackgen.rulesets.WebAssembly`

    class Meta:
        db_table = "ruleset"
        default_permissions = ()


class Repeat(models.TextChoices):
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"


class Event(models.Model):
    """What the rounds that have yet to open will be. Only `events.editing` changes it."""

    slug = models.CharField(primary_key=True, max_length=limits.GAME_NAME_CHARACTERS)
    title = models.CharField(max_length=limits.EVENT_TITLE_CHARACTERS)
    tracks = models.JSONField()  # names, as `boards.catalogue` reads them
    vehicle = models.CharField(max_length=limits.GAME_NAME_CHARACTERS, blank=True)
    ruleset = models.CharField(max_length=limits.GAME_NAME_CHARACTERS, blank=True, default="")
    laps = models.IntegerField(default=1)
    publish_inputs = models.BooleanField(default=False)
    copy_checks = models.BooleanField(default=True)

    # An event that does not repeat has one round, which is permanent unless it has `closes_at`.
    repeat = models.CharField(max_length=8, choices=Repeat, blank=True)
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    scheduled_at = models.DateTimeField(editable=False)  # when those three last changed

    hidden = models.BooleanField(default=False)
    ended_at = models.DateTimeField(null=True, editable=False)
    next_round_at = models.DateTimeField(null=True, editable=False, db_index=True)
    # The largest of these rises with each edit, which tells every process to drop its cache.
    edition = models.IntegerField(default=0, editable=False, db_index=True)

    class Meta:
        db_table = "event"

    def __str__(self) -> str:
        return self.slug

    @property
    def starts_at(self) -> datetime:
        """When its one round opens, if it does not repeat."""
        return self.opens_at or self.scheduled_at

    @property
    def is_permanent(self) -> bool:
        return not self.repeat and self.closes_at is None


class Round(models.Model):
    """A period of an event that has opened. Its instants are kept, so nothing later can move it."""

    id = models.AutoField(primary_key=True)
    event = models.ForeignKey(Event, models.PROTECT, related_name="rounds", db_index=False)
    date = models.DateField()  # on which it opens, in the server's time zone
    repeat = models.CharField(max_length=8, choices=Repeat, blank=True)
    is_permanent = models.BooleanField(default=False)  # as it opened; it may have been ended since
    # What its event called them when it opened. Its boards keep the tracks themselves.
    tracks = models.JSONField()
    vehicle = models.CharField(max_length=limits.GAME_NAME_CHARACTERS, blank=True)
    ruleset = models.CharField(max_length=limits.GAME_NAME_CHARACTERS, blank=True, default="")
    laps = models.IntegerField(default=1)
    opens_at = models.DateTimeField()
    closes_at = models.DateTimeField()
    accepts_until = models.DateTimeField()
    secret = models.CharField(max_length=64, blank=True)
    archived_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "round"
        constraints = [models.UniqueConstraint(fields=["event", "date"], name="round_once")]
        indexes = [
            models.Index(fields=["event", "closes_at"], name="round_by_close"),
            models.Index(
                fields=["accepts_until"], condition=Q(archived_at=None), name="round_unarchived"
            ),
            models.Index(
                fields=["closes_at"], condition=Q(archived_at__isnull=False), name="round_archived"
            ),
        ]

    def __str__(self) -> str:
        """The start of its boards' ids."""
        if self.is_daily:
            return self.date.isoformat()
        return f"event-{self.event_id}{'' if self.is_permanent else f'-{self.date}'}"

    @property
    def is_daily(self) -> bool:
        return self.event_id == DAILY

    @property
    def race_names(self) -> list[str]:
        return [f"{self}-race{race}" for race, _ in enumerate(self.tracks, 1)]

    @property
    def set_name(self) -> str:
        return f"{self}-set"

    def is_archived(self, now: datetime) -> bool:
        """Never while it takes laps, although a clock that ran ahead may have marked it so."""
        return self.archived_at is not None and now >= self.accepts_until


class Seal(models.Model):
    """The secret of a sealed round. It exists before the round, so its hash can be published."""

    pk = models.CompositePrimaryKey("event", "date")
    event = models.CharField(max_length=limits.GAME_NAME_CHARACTERS)
    date = models.DateField()
    secret = models.CharField(max_length=64)

    class Meta:
        db_table = "round_seal"


def unless_forever(instant: datetime) -> datetime | None:
    """A closing time as replies give it."""
    return instant if instant < FOREVER else None
