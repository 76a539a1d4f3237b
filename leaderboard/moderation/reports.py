"""Players' reports of a lap or a name. Each is a flag, whose evidence is the reporter's words."""

from datetime import datetime

from leaderboard import limits
from leaderboard.fairplay import cases
from leaderboard.models import Flag, Lap, Player
from leaderboard.moderation.reasons import clean_reason
from leaderboard.refusals import Refusal


def report(target: Lap | Player, reporter_id: int, reason: str, now: datetime) -> bool:
    """Reports a lap, or a player's name. False if this reporter's report of it is still open."""
    evidence = {"text": clean_reason(reason, limits.REPORT_CHARACTERS)}
    with cases.changing():
        if isinstance(target, Player):
            case, evidence["name"] = cases.case_of_name(target), target.name
        elif target.status in ("pending", "verified") and target.inputs:
            case = cases.case_of_lap(target)
        else:
            raise Refusal("nothing_to_do", "This lap is already out of the rankings.")
        _, is_new = Flag.objects.get_or_create(
            case=case,
            reporter_id=reporter_id,
            closed_by=None,
            defaults={"kind": Flag.Kind.REPORT, "evidence": evidence, "created_at": now},
        )
        cases.restake([case.pk])
    return is_new
