from leaderboard.models.boards import Board, Day, Medal, Member, Room, Seal
from leaderboard.models.laps import Claim, Lap
from leaderboard.models.moderation import Action
from leaderboard.models.players import Follow, Player, ServerKey, Token
from leaderboard.models.rankings import Best, Tally

__all__ = [
    "Action",
    "Best",
    "Board",
    "Claim",
    "Day",
    "Follow",
    "Lap",
    "Medal",
    "Member",
    "Player",
    "Room",
    "Seal",
    "ServerKey",
    "Tally",
    "Token",
]
