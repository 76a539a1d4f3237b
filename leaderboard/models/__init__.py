from leaderboard.models.boards import Board, Day, Medal, Member, Room, Seal
from leaderboard.models.laps import Claim, Lap
from leaderboard.models.moderation import Action, Case, Flag, Survey
from leaderboard.models.players import Follow, Player, ServerKey, Token
from leaderboard.models.rankings import Best, Tally

__all__ = [
    "Action",
    "Best",
    "Board",
    "Case",
    "Claim",
    "Day",
    "Flag",
    "Follow",
    "Lap",
    "Medal",
    "Member",
    "Player",
    "Room",
    "Seal",
    "ServerKey",
    "Survey",
    "Tally",
    "Token",
]
