"""What the search for near copies keeps."""

from django.db import models

from leaderboard.models.boards import Board
from leaderboard.models.laps import UNCHECKED_KEY, Lap


class Fingerprint(models.Model):
    """A hash of a stretch of inputs, with the latest best that has it and is no certain copy."""

    # With the track first, a day's new rows lie together in the index.
    pk = models.CompositePrimaryKey("track", "value")
    track = models.IntegerField()  # a hash of its course
    value = models.BigIntegerField()
    lap = models.ForeignKey(Lap, related_name="+", **UNCHECKED_KEY)

    class Meta:
        db_table = "fingerprint"
        default_permissions = ()


class FingerprintCursor(models.Model):
    """The revision up to which a board's bests have been fingerprinted."""

    board = models.OneToOneField(
        Board, models.CASCADE, primary_key=True, related_name="fingerprint_cursor"
    )
    revision = models.BigIntegerField()
    with_medals = models.BooleanField()  # whether they were compared with its medals too

    class Meta:
        db_table = "fingerprint_cursor"
        default_permissions = ()


class CertainCopy(models.Model):
    """A lap that waits to be disqualified as a copy."""

    lap = models.OneToOneField(Lap, models.CASCADE, primary_key=True, related_name="+")
    evidence = models.JSONField()  # as in a near-copy flag

    class Meta:
        db_table = "certain_copy"
        default_permissions = ()
