"""What moderation forgets about a deleted player."""

from django.db.models import Q

from leaderboard.fairplay import cases
from leaderboard.models import Flag, Player


def erase_traces(player: Player) -> None:
    """Erases their former names, here and in the log, their reports and every flag about them.

    Call it inside the deletion's `writer.rankings_lock()`. What was decided, and why, stays.
    """
    with cases.cases_lock():
        player.actions.update(old_name="", new_name="")
        player.former_names.all().delete()
        flags = Flag.objects.filter(Q(reporter=player) | Q(case__in=player.cases.all()))
        case_ids = set(flags.values_list("case", flat=True))
        flags.delete()
        cases.update_priorities(case_ids)
