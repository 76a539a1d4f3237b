"""What is derived from laps. Only `rankings.writer` changes these tables."""

from django.db import models

from leaderboard.models.boards import Board
from leaderboard.models.laps import UNCHECKED_KEY
from leaderboard.models.players import Player


class Best(models.Model):
    """A player's best on a board. A lost best stays with a null key, so that Redis hears of it."""

    pk = models.CompositePrimaryKey("player", "board")
    player = models.ForeignKey(Player, related_name="bests", **UNCHECKED_KEY)
    board = models.ForeignKey(Board, related_name="bests", **UNCHECKED_KEY)
    sort_key = models.BigIntegerField(null=True)  # see `rankings.keys`
    country = models.CharField(max_length=2, blank=True)
    revision = models.BigIntegerField()  # the board's, at this row's last change

    class Meta:
        db_table = "best"
        indexes = [
            models.Index(fields=["board", "sort_key"], name="best_ranked"),
            models.Index(fields=["board", "country", "sort_key"], name="best_by_country"),
            models.Index(fields=["board", "revision"], name="best_changed"),
        ]


class Tally(models.Model):
    """How many bests fall in one band of times, so that SQL ranks without counting a board."""

    pk = models.CompositePrimaryKey("board", "country", "band")
    board = models.ForeignKey(Board, related_name="+", **UNCHECKED_KEY)
    country = models.CharField(max_length=2, blank=True)  # empty for the whole board
    band = models.IntegerField()
    bests = models.IntegerField()

    class Meta:
        db_table = "tally"
