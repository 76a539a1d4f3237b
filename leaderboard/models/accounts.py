"""Codes that sign devices in, and what remains to be done about deleted players."""

from django.db import models

from leaderboard.models.players import Player


class DeviceCode(models.Model):
    """Signs in one more device. A player has one at a time."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField()

    class Meta:
        db_table = "device_code"


class RecoveryCode(models.Model):
    """Signs in any device, until it is replaced or withdrawn. A player has one at a time."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    # The token that made it. No foreign key, as the code outlives a sign-out or a displaced token.
    token_id = models.BigIntegerField()
    created_at = models.DateTimeField()

    class Meta:
        db_table = "recovery_code"


class Erasure(models.Model):
    """A deleted player to erase once more, after requests that were under way have ended."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")
    due_at = models.DateTimeField()

    class Meta:
        db_table = "erasure"


class BannedUser(models.Model):
    """A studio's user who deleted a banned player, known only by a digest of their id."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, db_index=True)

    class Meta:
        db_table = "banned_user"
