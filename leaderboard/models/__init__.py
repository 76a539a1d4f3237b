from leaderboard.models.accounts import BannedUser, DeviceCode, Erasure, RecoveryCode
from leaderboard.models.boards import Board, Day, Medal, Member, Room, Seal
from leaderboard.models.copies import CertainCopy, Fingerprint, FingerprintCursor
from leaderboard.models.laps import Claim, Lap
from leaderboard.models.moderation import Action, Case, Flag, TopScanCursor
from leaderboard.models.players import Follow, NameTerm, Player, ServerKey, Token
from leaderboard.models.rankings import Best, Tally
from leaderboard.models.webhooks import Delivery, Leader, Webhook

__all__ = [
    "Action",
    "BannedUser",
    "Best",
    "Board",
    "Case",
    "CertainCopy",
    "Claim",
    "Day",
    "Delivery",
    "DeviceCode",
    "Erasure",
    "Fingerprint",
    "FingerprintCursor",
    "Flag",
    "Follow",
    "Lap",
    "Leader",
    "Medal",
    "Member",
    "NameTerm",
    "Player",
    "RecoveryCode",
    "Room",
    "Seal",
    "ServerKey",
    "Tally",
    "Token",
    "TopScanCursor",
    "Webhook",
]
