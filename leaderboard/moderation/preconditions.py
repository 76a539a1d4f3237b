"""A form acts once, and only on what its page showed.

Every form of the admin carries a `Seen`: where the audit log stood when its page was drawn. It is
refused if a later line concerns the same thing. Acting adds such a line, so a form that is sent
twice, reloaded or left in an old tab is refused alike.
"""

from typing import NamedTuple, Self

from django.db.models import Max, Q

from leaderboard.boards.ids import number_in
from leaderboard.models import Action, Flag


class Stale(Exception):
    """`later` is the line that the page did not show, or None if it missed a flag."""

    def __init__(self, later: Action | None) -> None:
        self.later = later


class Seen(NamedTuple):
    """The newest ids of log lines and of flags. Take it before reading what the page shows."""

    action: int = 0
    flag: int = 0

    @classmethod
    def current(cls) -> Self:
        return cls(*(model.objects.aggregate(id=Max("pk"))["id"] or 0 for model in (Action, Flag)))

    @classmethod
    def parse(cls, text: str) -> Self:
        """A form that does not say what it showed has shown nothing."""
        action, _, flag = text.partition(".")
        return cls(number_in(action) or 0, number_in(flag) or 0)

    def __str__(self) -> str:
        return f"{self.action}.{self.flag}"

    def check_log(self, about: Q) -> None:
        """Call it under the lock that another form holds while it adds such a line."""
        if later := Action.objects.filter(about, pk__gt=self.action).order_by("pk").last():
            raise Stale(later)

    def check_decision(self, action: Action) -> None:
        """For an action that is about to be saved. An undo needs none: its target is fixed."""
        about = Q(player=action.player, lap=action.lap)
        if action.kind == Action.Kind.RENAME:
            self.check_log(about & Q(old_name=action.old_name))
        elif action.kind != Action.Kind.UNDO:
            self.check_log(about)
        if action.kind == Action.Kind.CLEAR:
            flags = Flag.objects.filter(case__player=action.player, case__lap=action.lap)
            if flags.filter(closed_by=None, pk__gt=self.flag).exists():
                raise Stale(None)
