"""Events, which only a superuser makes, edits, ends and hides."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from leaderboard.admin import links
from leaderboard.admin.event_form import EventForm, keys_of
from leaderboard.admin.listing import Rows, choice_filter
from leaderboard.admin.superusers import Managed, Operation
from leaderboard.events import operations
from leaderboard.events.applying import apply_game
from leaderboard.events.instants import in_words
from leaderboard.events.outcome import page_of
from leaderboard.infra import sql
from leaderboard.models import Action, Event, Round
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal

_STATES = {
    "open": ("Open", Q(is_open=True)),
    "coming": ("Coming", Q(is_open=False, next_round_at__isnull=False)),
    "over": ("Over", Q(is_open=False, next_round_at=None)),
    "hidden": ("Hidden", Q(hidden=True)),
}


@admin.register(Event)
class Events(Managed):
    form = EventForm
    list_display = ["name", "races", "schedule", "state", "buttons"]
    list_filter = [choice_filter("state", "state", _STATES)]
    ordering = ["slug"]
    search_fields = ["slug", "title"]
    show_facets = admin.ShowFacets.NEVER
    log_kind = Action.Kind.GAME
    lock = sql.Lock.CALENDAR  # A game file is applied under it too.
    operations = {
        "end": Operation(
            "End",
            "Its open round closes now, and no other opens. Laps that are under way have five "
            "minutes to arrive, and the results stay. A closed board never opens again.",
            operations.end,
            lambda event: event.slug != DAILY and not event.ended_at,
        ),
        "restart": Operation(
            "Restart",
            "Rounds open on its schedule again, with new boards.",
            operations.restart,
            lambda event: bool(event.ended_at) and not event.is_permanent,
        ),
        "hide": Operation(
            "Hide",
            "It leaves every list, page and webhook. Its rounds go on, and its boards still "
            "answer by their ids.",
            partial(operations.set_hidden, hidden=True),
            lambda event: event.slug != DAILY and not event.hidden,
        ),
        "unhide": Operation(
            "Unhide",
            "It returns to lists, pages and webhooks.",
            partial(operations.set_hidden, hidden=False),
            lambda event: event.hidden,
        ),
    }

    def get_queryset(self, request: HttpRequest) -> Rows:
        now = timezone.now()
        open_now = Round.objects.filter(event=OuterRef("pk"), opens_at__lte=now, closes_at__gt=now)
        return Event.objects.annotate(is_open=Exists(open_now))

    def chosen(self, request: HttpRequest, ids: list[str]) -> list[Event]:
        slugs = [slug for slug in ids if slug.isprintable()]
        return list(self.get_queryset(request).filter(slug__in=slugs))

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        return next(iter(self.chosen(request, [object_id])), None)

    def title_of(self, row: Event) -> str:
        return row.slug if row.title == row.slug else f"{row.title} ({row.slug})"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*keys_of(obj), "state", "buttons"] if obj else ["slug", *keys_of(obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["state", "buttons"] if obj else []

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        try:
            if request.method == "POST" and self.has_change_permission(request):
                # The tracks are checked now, so that the check under the lock is quick.
                event = self.get_object(request, object_id or "")
                self.get_form(request, event)(request.POST, instance=event).is_valid()
            return super().changeform_view(request, object_id, *args, **kwargs)
        except Refusal as refusal:
            messages.warning(request, refusal.detail)
            return redirect(request.get_full_path())

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        applied = apply_game(form.game(), request.user.get_username(), timezone.now, dry_run=False)
        if applied.changed:
            messages.info(request, applied.events[0].detail)

    def view_on_site(self, obj: Event) -> str | None:
        return None if obj.hidden else page_of(obj)

    @admin.display(description="Event")
    def name(self, event: Event) -> str:
        return format_html("<bdi>{}</bdi>", self.title_of(event))

    @admin.display(description="Races")
    def races(self, event: Event) -> str:
        laps = f"{event.laps} laps" if event.laps > 1 else ""
        return "; ".join(
            filter(None, [", ".join(event.tracks), event.vehicle, event.ruleset, laps])
        )

    @admin.display(description="Schedule")
    def schedule(self, event: Event) -> str:
        parts = [
            event.repeat or ("permanent" if event.is_permanent else ""),
            f"from {in_words(event.opens_at)}" if event.opens_at else "",
            f"until {in_words(event.closes_at)}" if event.closes_at else "",
        ]
        return capfirst(" ".join(filter(None, parts)))

    @admin.display(description="State")
    def state(self, event: Any) -> str:
        later = "ended" if event.ended_at else "coming" if event.next_round_at else "over"
        marks = ["open" if event.is_open else later, *(["hidden"] if event.hidden else [])]
        return format_html_join(" ", "{}", ([links.tag(mark, f"event-{mark}")] for mark in marks))
