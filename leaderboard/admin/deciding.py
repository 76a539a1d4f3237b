"""The one form by which a moderator acts, on one target or on many."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme

from leaderboard import limits
from leaderboard.admin.links import deed, undo_link
from leaderboard.admin.listing import PERMISSION, ROWS, Rows
from leaderboard.boards.ids import number_in
from leaderboard.models import Action, Case, Lap, Player
from leaderboard.models.players import FOREVER
from leaderboard.moderation.actions import Kind, Target, moderate
from leaderboard.moderation.reasons import clean_reason
from leaderboard.refusals import Refusal

LABELS: dict[str, str] = {
    Kind.CLEAR: "Clear flags",
    Kind.DISQUALIFY: "Disqualify",
    Kind.RESTORE: "Restore",
    Kind.BAN: "Ban",
    Kind.UNBAN: "Unban",
    Kind.RENAME: "Force a rename",
    Kind.UNDO: "Undo",
}
PRESETS: dict[str, list[str]] = {
    Kind.CLEAR: ["Looked at, and found fair."],
    Kind.DISQUALIFY: [
        "The lap was not driven in real time.",
        "The lap was copied from another lap or ghost.",
        "The lap was driven by a program.",
    ],
    Kind.RESTORE: ["The appeal was upheld."],
    Kind.BAN: ["Repeated cheating.", "Evading a ban.", "Abusive names or reports."],
    Kind.UNBAN: ["The ban was lifted on appeal."],
    Kind.RENAME: ["The name is offensive.", "The name impersonates someone."],
    Kind.UNDO: ["The action was a mistake."],
}
BAN_DAYS = {"1": "1 day", "7": "7 days", "30": "30 days", "365": "1 year", "forever": "For good"}


class DecisionForm(forms.Form):
    preset = forms.ChoiceField(label="Reason", required=False)
    words = forms.CharField(
        label="In your own words",
        required=False,
        widget=forms.Textarea({"rows": 2, "maxlength": limits.REASON_CHARACTERS}),
    )
    days = forms.ChoiceField(label="Length of a ban", choices=list(BAN_DAYS.items()), initial="7")

    def __init__(self, kinds: Iterable[str], data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.buttons = [(kind, LABELS[kind]) for kind in kinds]
        groups = [(label, [(text, text) for text in PRESETS[kind]]) for kind, label in self.buttons]
        self.fields["preset"].choices = [("", "Choose a preset"), *groups]  # type: ignore[attr-defined]
        self.fields["preset"].error_messages["invalid_choice"] = (
            "That reason belongs to another action. Choose again."
        )
        if Kind.BAN not in dict(self.buttons):
            del self.fields["days"]

    def clean(self) -> None:
        text = " ".join(self.cleaned_data.get(field, "") for field in ("preset", "words"))
        if not self.errors and not text.strip():
            raise forms.ValidationError("Choose a reason, or write one.")
        try:
            self.reason = "" if self.errors else clean_reason(text, limits.REASON_CHARACTERS)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None


def bulk_actions(*kinds: str) -> list[Callable[..., HttpResponse]]:
    """A list's actions. Each leads to the form, for the rows that are ticked."""

    def leading_to_form(kind: str) -> Callable[..., HttpResponse]:
        def lead(model_admin: object, request: HttpRequest, rows: Rows) -> HttpResponse:
            query = QueryDict(mutable=True)
            query.update({"kind": kind, "next": request.get_full_path()})
            for row in rows[:ROWS]:
                target = (row.lap or row.player) if isinstance(row, Case) else row
                query.appendlist(str(target._meta.model_name), str(target.pk))
            return redirect(f"{reverse('admin:decide')}?{query.urlencode()}")

        lead.__name__ = str(kind)
        return admin.action(description=LABELS[kind])(lead)

    return [leading_to_form(kind) for kind in kinds]


def decide(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    given = request.POST if request.method == "POST" else request.GET
    kind, back = given.get("kind", ""), given.get("next", "")
    if kind not in LABELS:
        raise BadRequest
    if not url_has_allowed_host_and_scheme(back, None) or not back.startswith("/"):
        back = reverse("admin:leaderboard_action_changelist")
    targets = _targets(kind, given)
    if not targets:
        messages.error(request, f"{LABELS[kind]} applies to nothing that was chosen.")
        return redirect(back)
    form = DecisionForm([kind], request.POST if request.method == "POST" else None)
    if form.is_valid():
        _act(request, kind, targets, form)
        return redirect(back)
    context = {
        "title": LABELS[kind],
        "opts": Action._meta,
        "form": form,
        "next": back,
        "targets": [(target._meta.model_name, target) for target in targets],
    }
    return TemplateResponse(
        request, "admin/moderation/decide.html", admin.site.each_context(request) | context
    )


def _targets(kind: str, given: QueryDict) -> list[Target]:
    def chosen(model: Any) -> list[Any]:
        ids = [number_in(text) for text in given.getlist(model._meta.model_name)[:ROWS]]
        return list(model.objects.filter(pk__in=ids).order_by("-pk"))

    if kind == Kind.UNDO:
        return chosen(Action)
    laps, players = chosen(Lap), chosen(Player)
    if kind in (Kind.DISQUALIFY, Kind.RESTORE):
        return laps
    if kind == Kind.CLEAR:
        return laps + players
    return list(dict.fromkeys(players + [lap.player for lap in laps]))


def _act(request: HttpRequest, kind: str, targets: list[Target], form: DecisionForm) -> None:
    """Each target is its own action, so one that is refused holds up no other."""
    now, done = timezone.now(), []
    days = form.cleaned_data.get("days", "forever")
    until = FOREVER if days == "forever" else now + timedelta(days=int(days))
    for target in targets:
        try:
            name = request.user.get_username()
            done.append(moderate(kind, target, form.reason, name, now, until=until))
        except Refusal as refusal:
            messages.warning(request, refusal.detail)
    if len(done) == 1:
        subject = done[0].lap or done[0].player
        text = format_html("{}: <bdi>{}</bdi>. {}", deed(done[0]), subject, undo_link(done[0]))
        messages.success(request, text)
    elif done and kind == Kind.UNDO:
        messages.success(request, f"{len(done)} actions undone.")
    elif done:
        query = "".join(f"&action={action.pk}" for action in done)
        link = format_html('<a href="{}?kind=undo{}">Undo all</a>', reverse("admin:decide"), query)
        messages.success(request, format_html("{}: {} done. {}", LABELS[kind], len(done), link))
