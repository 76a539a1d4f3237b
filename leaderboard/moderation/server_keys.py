"""What an operator does to server keys, in the admin or by command. Each is a line of the log."""

from datetime import datetime

from leaderboard.models import Action, ServerKey
from leaderboard.players.tokens import issue_server_key, revoke_server_key
from leaderboard.refusals import Refusal


def create(label: str, author: str, now: datetime, *, manages: bool) -> tuple[ServerKey, str]:
    key, secret = issue_server_key(label, now, manages=manages)
    created = "was created as a manage key" if manages else "was created"
    _log(key, f"{created}, and its secret was shown once", author, now)
    return key, secret


def relabel(key: ServerKey, author: str, now: datetime) -> Action:
    key.save(update_fields=["label"])
    return _log(key, "has a new label", author, now)


def revoke(key: ServerKey, author: str, now: datetime) -> Action:
    if key.revoked_at:
        raise Refusal("nothing_to_do", f"{title_of(key)} is already revoked.")
    revoke_server_key(key, now)
    return _log(key, "is revoked", author, now)


def fingerprint(key: ServerKey) -> str:
    """The start of the secret's SHA-256, by which whoever holds a key can find it in a list."""
    return key.digest[:8]


def title_of(key: ServerKey) -> str:
    return f"Key {key.pk} ({key.label}, {fingerprint(key)})"


def _log(key: ServerKey, event: str, author: str, now: datetime) -> Action:
    return Action.record(Action.Kind.KEY, f"{title_of(key)} {event}.", author, now)
