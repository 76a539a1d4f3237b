"""The operator's webhooks, and the outbox of messages to them."""

import base64
import secrets
import uuid

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.models.boards import Board
from leaderboard.models.events import Round
from leaderboard.models.laps import UNCHECKED_KEY, Lap
from leaderboard.models.players import Player


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def check_url(text: str) -> None:
    from leaderboard.infra.web_urls import parse_web_url  # Late: every command loads the models.

    if parse_web_url(text) is None:
        raise ValidationError("A webhook's URL looks like https://example.com/hooks/rally.")


class Webhook(models.Model):
    id = models.AutoField(primary_key=True)
    url = models.CharField("URL", max_length=500, unique=True, validators=[check_url])
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    failures = models.IntegerField("failures in a row", default=0, editable=False)
    # Nothing is sent before then, as the receiver has just failed or has asked for a wait.
    backoff_until = models.DateTimeField(default=timezone.now, editable=False)
    leased_until = models.DateTimeField(null=True, editable=False)  # to the worker that is sending
    disabled_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        db_table = "webhook"

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
    """One message to one webhook. It holds only ids: names are read each time it is sent."""

    class Event(models.TextChoices):
        DAY_CLOSED = "day.closed", "day closed"
        ROUND_CLOSED = "round.closed", "round closed"
        NEW_LEADER = "leader.changed", "new leader"
        TEST = "webhook.test", "test"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid.uuid4, editable=False)
    event = models.CharField(max_length=16, choices=Event)
    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="+", db_index=False)
    lap = models.ForeignKey(Lap, null=True, related_name="+", **UNCHECKED_KEY)  # a new leader's
    created_at = models.DateTimeField()
    attempts = models.IntegerField(default=0)
    due_at = models.DateTimeField(null=True)  # null once delivered or given up
    delivered_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=200, blank=True)  # of the last attempt

    class Meta:
        db_table = "delivery"
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="delivery_due")
        ]

    def __str__(self) -> str:
        return f"delivery {self.pk}"


class Leader(models.Model):
    """The player last announced as the leader of a race."""

    board = models.OneToOneField(Board, primary_key=True, related_name="+", **UNCHECKED_KEY)
    player = models.ForeignKey(Player, related_name="+", **UNCHECKED_KEY)

    class Meta:
        db_table = "leader"
