"""The view that shows a decision's form, and acts on it."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_exempt

from leaderboard.admin import outcomes
from leaderboard.admin.decision_form import LABELS, DecisionForm
from leaderboard.admin.selection import (
    Selection,
    decision_url,
    field_of,
    name_choices,
    read_selection,
    ticked_names,
)
from leaderboard.models import Action, Flag, Lap, Player
from leaderboard.moderation.actions import Kind, Target, moderate
from leaderboard.moderation.preconditions import Seen, Stale
from leaderboard.moderation.staff import PERMISSION
from leaderboard.refusals import Refusal

TYPED = ("preset", "words", "days")
SHOWN_FLAGS = 10


@csrf_exempt  # `admin_view` checks the token. Doing so here lets a failure keep what was typed.
def decide(request: HttpRequest) -> HttpResponse:
    """A form that outlived its login is shown again as it was filled in, after logging in."""
    response: HttpResponse = admin.site.admin_view(_decide)(request)
    is_outlived = response.status_code == 403 or not admin.site.has_permission(request)
    if request.method != "POST" or not is_outlived:
        return response
    messages.warning(request, "Your login had ended, so that decision is not made yet. It is kept.")
    kept = request.POST.copy()
    kept.pop("csrfmiddlewaretoken", None)
    return redirect(f"{request.path}?{kept.urlencode()}")


def _decide(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    is_sent = request.method == "POST"
    given = request.POST if is_sent else request.GET
    # A form that is drawn again, after an error or a login, has shown no more than it did at first.
    seen = Seen.parse(given["seen"]) if "seen" in given else Seen.current()
    kind, back = given.get("kind", ""), given.get("next", "")
    if not url_has_allowed_host_and_scheme(back, None) or not back.startswith("/"):
        back = reverse("admin:leaderboard_action_changelist")
    selection = read_selection(kind, given)
    if kind not in LABELS or not selection.targets:
        messages.error(request, "Nothing was done: that action applies to nothing that was chosen.")
        return redirect(back)
    typed = {field: given[field] for field in TYPED if field in given}
    form = DecisionForm(
        [kind], timezone.now(), selection.players, given if is_sent else None, typed
    )
    if form.is_valid():
        if kind == Kind.RENAME and not any(_steps(kind, selection, given)):
            form.add_error(None, "Tick a name to bar.")
        elif changed := _act(request, kind, selection, form):
            names = given.getlist("name")
            return redirect(decision_url(kind, changed, next=back, name=names, **typed))
        else:
            return redirect(back)
    renamed = selection.players if kind == Kind.RENAME else []
    context = {
        "title": LABELS[kind],
        "opts": Action._meta,
        "form": form,
        "next": back,
        "seen": seen,
        "fields": [field_of(row) for row in (*selection.targets, *selection.left_out)],
        "names": [choice for player in renamed for choice in name_choices(player, given)],
        "targets": [_shown(kind, target) for target in selection.targets],
        "left_out": selection.left_out,
    }
    return TemplateResponse(
        request, "admin/moderation/decide.html", admin.site.each_context(request) | context
    )


def _shown(kind: str, target: Target) -> dict[str, Any]:
    """A target, with the flags that clearing would close."""
    shown: dict[str, Any] = {field_of(target)[0]: target}
    if kind == Kind.CLEAR:
        flags = Flag.objects.filter(closed_by=None).order_by("-id")
        if isinstance(target, Lap):
            flags = flags.filter(case__lap=target)
        else:
            flags = flags.filter(case__player=target.pk, case__lap=None)
        shown |= {"flags": flags[:SHOWN_FLAGS], "more": flags[SHOWN_FLAGS:].exists()}
    return shown


def _steps(kind: str, selection: Selection, given: QueryDict) -> Iterator[tuple[Target, str]]:
    """Each target, and for a rename each of its names that is ticked."""
    for target in selection.targets:
        if kind == Kind.RENAME and isinstance(target, Player):
            yield from ((target, name) for name in ticked_names(target, given))
        else:
            yield target, ""


def _act(request: HttpRequest, kind: str, selection: Selection, form: DecisionForm) -> list[Target]:
    """Each step is its own action, so a refusal holds up no other. Returns the stale targets."""
    author, seen = request.user.get_username(), Seen.parse(request.POST.get("seen", ""))
    done: list[Action] = []
    skipped = ["A name case has no lap."] * len(selection.left_out)
    changed: dict[Target, str] = {}
    for target, name in _steps(kind, selection, request.POST):
        if target in form.banned_longer and form.cleaned_data["longer"] == "keep":
            skipped.append(f"{target} keeps their longer ban.")
            continue
        try:
            terms: dict[str, Any] = {"until": form.until, "name": name, "seen": seen}
            done.append(moderate(kind, target, form.reason, author, timezone.now(), **terms))
        except Refusal as refusal:
            skipped.append(refusal.detail)
        except Stale as stale:
            later = stale.later
            if later and (later.kind, later.moderator, later.reason) == (kind, author, form.reason):
                skipped.append(format_html("Already done: {}", outcomes.what_changed(stale)))
            else:
                changed[target] = outcomes.what_changed(stale)
    total = len(done) + len(skipped) + len(changed)
    _report(request, kind, done, total)
    outcomes.warn(request, f"{len(skipped)} skipped." if total > 1 else "Nothing changed.", skipped)
    heading = f"{len(changed)} not done" if total > 1 else "Not done"
    heading += ", as the page was out of date. Look again, and then decide."
    outcomes.warn(request, heading, list(changed.values()))
    return list(changed)


def _report(request: HttpRequest, kind: str, done: list[Action], total: int) -> None:
    if done and total == 1:
        messages.success(request, outcomes.outcome(done[0]))
    elif done:
        undo = format_html('<a href="{}">Undo all</a>', decision_url(Kind.UNDO, [*done]))
        text = f"{LABELS[kind]}: {len(done)} of {total} done."
        messages.success(request, format_html("{} {}", text, "" if kind == Kind.UNDO else undo))
        results = [result for action in done if (result := outcomes.result_of(action))]
        outcomes.warn(request, "Note:", results)
