"""Heats, their results, and the sockets that are open on rooms."""

from django.db import models

from leaderboard.models.laps import Lap
from leaderboard.models.players import Player
from leaderboard.models.rooms import Room


class Heat(models.Model):
    """One live race in a room."""

    room = models.ForeignKey(Room, models.PROTECT, related_name="heats", db_index=False)
    number = models.IntegerField()  # in its room, from 1
    starts_at = models.DateTimeField()  # the end of the countdown
    ended_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "heat"
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="heat_once")]


class HeatResult(models.Model):
    """A racer's part in a heat, made at the countdown. Several may point to one lap.

    Places and points are not stored, so that they follow whatever becomes of laps and players.
    """

    heat = models.ForeignKey(Heat, models.PROTECT, related_name="results", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="heat_results")
    # Unchecked, because the check would wait for a worker that is writing the lap's verdict.
    lap = models.ForeignKey(
        Lap, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
    arrived_at = models.DateTimeField(null=True)
    late = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)

    class Meta:
        db_table = "heat_result"
        constraints = [models.UniqueConstraint(fields=["heat", "player"], name="heat_result_once")]


class Presence(models.Model):
    """A lease on an open socket. Its web process renews it, so it expires if that process dies."""

    id = models.BigIntegerField(primary_key=True)  # random, chosen by the web process
    room = models.ForeignKey(Room, models.PROTECT, related_name="presences")
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="presences")
    token_id = models.BigIntegerField(null=True)  # outlives its token, to show that it was revoked
    expires_at = models.DateTimeField()

    class Meta:
        db_table = "presence"
