"""The one way in which a moderator changes anything. Each call is a line of the audit log."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from leaderboard import limits
from leaderboard.fairplay import cases
from leaderboard.models import Action, Case, Flag, Lap, Player
from leaderboard.models.players import FOREVER
from leaderboard.moderation import bans, disqualifying, renaming
from leaderboard.moderation.preconditions import Seen
from leaderboard.moderation.reasons import clean_reason
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal

Kind = Action.Kind
Target = Lap | Player | Action


def moderate(
    kind: str,
    target: Target,
    reason: str,
    moderator: str,
    now: datetime,
    *,
    until: datetime = FOREVER,
    name: str = "",
    seen: Seen | None = None,
) -> Action:
    """Takes one action and logs it, or refuses and changes nothing.

    Disqualify and restore take a lap, and undo an action. Clear takes a lap, or a player for
    their name. The rest take a player, or a lap for its player. A ban lasts `until`. A
    rename bars `name`, which is by default the present one. With `seen`, it raises `Stale` if the
    target has changed since then.
    """
    reason = clean_reason(reason, limits.REASON_CHARACTERS)
    if kind == Kind.DISQUALIFY and isinstance(target, Lap):
        disqualifying.learn_path(target)
    with writer.rankings_lock(), cases.cases_lock():
        player_id = target.pk if isinstance(target, Player) else target.player_id
        if player_id is None:
            raise Refusal("nothing_to_do", "Only a decision about a player can be undone.")
        action = Action(kind=kind, moderator=moderator, reason=reason, created_at=now)
        action.player = player = Player.objects.get(pk=player_id)
        if isinstance(target, Action):
            action.undoes, action.lap = target, target.lap and Lap.objects.get(pk=target.lap.pk)
            if Action.objects.filter(undoes=target).exists():
                raise Refusal("nothing_to_do", f"Action {target.pk} has already been undone.")
        elif isinstance(target, Lap) and kind in (Kind.CLEAR, Kind.DISQUALIFY, Kind.RESTORE):
            action.lap = Lap.objects.get(pk=target.pk)
        elif player.deleted_at and kind != Kind.UNBAN:
            raise Refusal("nothing_to_do", f"Player {player_id} has been deleted.")
        action.until = until if kind == Kind.BAN else None
        action.old_name = (name or player.name) if kind == Kind.RENAME else ""
        if seen is not None:
            seen.check_decision(action)
        action.save()
        _apply(action, player, now)
    return action


def _apply(action: Action, player: Player, now: datetime) -> None:
    lap = action.lap
    flags = Flag.objects.filter(case__player=player, closed_by=None)
    match action.kind:
        case Kind.CLEAR:
            if not _set_closer(flags.filter(case__lap=lap), action):
                raise Refusal("nothing_to_do", f"No flag is open on {lap or 'that name'}.")
        case Kind.DISQUALIFY if lap:
            disqualifying.disqualify(lap, action, now)
            _set_closer(flags.filter(case__lap__disqualified_by=action), action)
        case Kind.RESTORE if lap:
            action.lifts = lap.disqualified_by
            disqualifying.release(lap, now)
        case Kind.BAN:
            if player.banned_until == action.until == FOREVER:
                raise Refusal("nothing_to_do", f"{player} is already banned for good.")
            _settle_ban(player, now)
        case Kind.UNBAN:
            if not player.is_banned(now):
                raise Refusal("nothing_to_do", f"{player} is not banned.")
            _settle_ban(player, now)
        case Kind.RENAME:
            renaming.take_name(player, action, now)
            _set_closer(renaming.reports_of(player, action.old_name), action)
        case Kind.UNDO if action.undoes:
            _undo(action.undoes, lap, player, now)
        case _:
            raise ValueError(f"{action.kind!r} does not apply to that target.")
    action.save()


def _undo(undone: Action, lap: Lap | None, player: Player, now: datetime) -> None:
    match undone.kind:
        case Kind.UNDO:
            raise Refusal("nothing_to_do", "To reverse an undo, take the first action again.")
        case Kind.DISQUALIFY if lap:
            if lap.disqualified_by_id != undone.pk:
                raise Refusal("nothing_to_do", f"A later action has lifted action {undone.pk}.")
            disqualifying.release(lap, now)
        case Kind.RESTORE if lap and undone.lifts:
            disqualifying.disqualify(lap, undone.lifts, now)
        case Kind.BAN | Kind.UNBAN:
            bans.check_undo(player, undone, now)
            _settle_ban(player, now)
            return
        case Kind.RENAME:
            renaming.give_back_name(player, undone, now)
    _reopen_flags(undone)


def _settle_ban(player: Player, now: datetime) -> None:
    """Only a ban for good closes flags. After any other the times return, so their flags matter."""
    bans.enforce(player, now)
    if player.banned_until == FOREVER:
        flags = Flag.objects.filter(case__player=player, closed_by=None)
        _set_closer(flags, bans.last_word(player))
        return
    for ban in player.actions.filter(kind=Kind.BAN, until=FOREVER).order_by("-id"):
        _reopen_flags(ban)


def _reopen_flags(closer: Action) -> None:
    # A reporter who has reported again keeps one open report: the newer.
    repeated = Flag.objects.filter(
        Q(closed_by=None) | Q(closed_by=closer, pk__gt=OuterRef("pk")),
        case=OuterRef("case"),
        reporter=OuterRef("reporter"),
    )
    # A lap that was disqualified meanwhile has been dealt with, until that is undone in turn.
    decision = Subquery(Case.objects.filter(pk=OuterRef("case")).values("lap__disqualified_by"))
    _set_closer(Flag.objects.filter(~Exists(repeated), closed_by=closer), decision)


def _set_closer(flags: QuerySet[Flag], action: Action | Subquery | None) -> int:
    case_ids = set(flags.values_list("case", flat=True))
    count = flags.update(closed_by=action)
    cases.update_priorities(case_ids)
    return count
