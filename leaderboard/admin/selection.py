"""What a decision is about: the rows that were ticked, as its form and its URL carry them."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from leaderboard.admin.decision_form import LABELS
from leaderboard.admin.listing import Rows
from leaderboard.admin.outcomes import counted
from leaderboard.boards.ids import number_in
from leaderboard.models import Action, Case, Lap, Player
from leaderboard.moderation.actions import Kind, Target
from leaderboard.moderation.renaming import reported_names

MOST_ROWS = 200  # More than any list shows at once.


class Selection(NamedTuple):
    """`left_out` are the name cases that were ticked for an action on laps."""

    targets: list[Target]
    left_out: list[Player]

    @property
    def players(self) -> list[Player]:
        return [target for target in self.targets if isinstance(target, Player)]


class NameChoice(NamedTuple):
    """A name that a forced rename may take from a player."""

    player: Player
    name: str
    is_ticked: bool

    @property
    def value(self) -> str:
        return f"{self.player.pk}:{self.name}"


def decision_url(kind: str, rows: list[Target], **fields: Any) -> str:
    query = [("kind", kind), *(field_of(row) for row in rows), *fields.items()]
    return f"{reverse('admin:decide')}?{urlencode(query, doseq=True)}"


def field_of(row: Target) -> tuple[str, int]:
    return str(row._meta.model_name), row.pk


def bulk_actions(*kinds: str) -> list[Callable[..., HttpResponse]]:
    """A list's actions. Each leads to the form, for the rows that are ticked."""

    def leading_to_form(kind: str) -> Callable[..., HttpResponse]:
        def lead(model_admin: object, request: HttpRequest, rows: Rows) -> HttpResponse:
            ticked = request.POST.getlist(ACTION_CHECKBOX_NAME)
            found = rows_by_id(rows, ticked)
            if missing := len(ticked) - len(found):
                text = f"Left out {counted(missing, 'ticked row')} that this list no longer holds."
                messages.warning(request, text)
            targets = [(row.lap or row.player) if isinstance(row, Case) else row for row in found]
            return redirect(decision_url(kind, targets, next=request.get_full_path()))

        lead.__name__ = str(kind)
        return admin.action(description=LABELS[kind])(lead)

    return [leading_to_form(kind) for kind in kinds]


def rows_by_id(rows: Rows, ids: list[str]) -> list[Any]:
    """The newest first, which is the order in which actions can be undone."""
    return list(rows.filter(pk__in=[number_in(text) for text in ids[:MOST_ROWS]]).order_by("-pk"))


def read_selection(kind: str, given: QueryDict) -> Selection:
    if kind == Kind.UNDO:
        return Selection(
            rows_by_id(Action.objects.exclude(player=None), given.getlist("action")), []
        )
    laps = rows_by_id(Lap.objects.select_related("player", "board"), given.getlist("lap"))
    players = rows_by_id(Player.objects.all(), given.getlist("player"))
    if kind in (Kind.DISQUALIFY, Kind.RESTORE):
        return Selection(laps, players)
    if kind == Kind.CLEAR:
        return Selection(laps + players, [])
    return Selection(list(dict.fromkeys(players + [lap.player for lap in laps])), [])


def ticked_names(player: Player, given: QueryDict) -> list[str]:
    prefix = f"{player.pk}:"
    values = (value for value in given.getlist("name") if "\0" not in value)
    names = (value.removeprefix(prefix) for value in values if value.startswith(prefix))
    return list(dict.fromkeys(filter(None, names)))


def name_choices(player: Player, given: QueryDict) -> list[NameChoice]:
    """The reported names and the present one. At first, the reported ones are ticked, if any."""
    reported = reported_names(player)
    ticked = ticked_names(player, given) if "name" in given else reported or [player.name]
    names = dict.fromkeys([*ticked, *reported, player.name])
    return [NameChoice(player, name, name in ticked) for name in names if name]
