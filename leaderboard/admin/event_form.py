"""An event's form. It is a table of the game file, and passes the same checks."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.utils import timezone

from leaderboard import limits
from leaderboard.boards.catalogue import RANDOM_TRACKS
from leaderboard.events import names
from leaderboard.events.applying import apply_game
from leaderboard.events.game_file import DailyRules, EventDefinition, GameFile, read_tables
from leaderboard.events.instants import USUAL_FORM
from leaderboard.events.mistakes import BadGameFile, BadValue, Mistakes
from leaderboard.models import Event, PublishedLayout, PublishedRuleset, PublishedVehicle
from leaderboard.models.events import DAILY, Repeat
from trackgen.rulesets import TRUSTED
from trackgen.spec import MAX_LAPS

LISTED_TRACKS = 20


def keys_of(event: Event | None) -> tuple[str, ...]:
    return (DailyRules if event and event.slug == DAILY else EventDefinition)._fields


def _vehicles() -> list[tuple[str, str]]:
    published = PublishedVehicle.objects.order_by("name").values_list("name", "name")
    return [("", "The stock truck"), *published]


def _rulesets() -> list[tuple[str, str]]:
    published = PublishedRuleset.objects.order_by("name").values_list("name", "name")
    return [
        ("", "Rally's physics"),
        *published,
        (TRUSTED, "Trusted: your game's server times laps"),
    ]


class EventForm(forms.ModelForm):  # type: ignore[type-arg]
    slug = forms.CharField(
        label="Name",
        help_text="Such as winter-cup. It is in the page's address, and cannot change.",
    )
    title = forms.CharField(required=False, widget=forms.TextInput({"class": "vTextField"}))
    tracks = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))
    vehicle = forms.ChoiceField(required=False, choices=_vehicles)
    laps = forms.IntegerField(initial=1, min_value=1, max_value=MAX_LAPS)
    ruleset = forms.ChoiceField(required=False, choices=_rulesets)
    repeat = forms.ChoiceField(required=False, choices=[("", "Never"), *Repeat.choices])
    opens = forms.CharField(required=False)
    closes = forms.CharField(
        required=False, help_text="An event that neither repeats nor closes is permanent."
    )
    publish_inputs = forms.BooleanField(
        required=False, help_text="After each round, even for a track that is raced again."
    )
    copy_checks = forms.BooleanField(
        required=False, initial=True, help_text="Turn them off if honest laps can coincide."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        event, self.is_new = self.instance, not self.instance.slug
        for key in set(self.fields) - {*keys_of(event), *(["slug"] if self.is_new else [])}:
            del self.fields[key]
        self.initial["tracks"] = ", ".join(event.tracks or [])
        self.initial.update(opens=_typed(event.opens_at), closes=_typed(event.closes_at))
        if "tracks" in self.fields:
            own = PublishedLayout.objects.order_by("name").values_list("name", flat=True)
            examples = ", ".join([*own[:LISTED_TRACKS], "circuit-12345", *RANDOM_TRACKS])
            self.fields[
                "tracks"
            ].help_text = (
                f"Up to {limits.EVENT_TRACKS}, with commas between them. For example: {examples}."
            )
            self.fields[
                "opens"
            ].help_text = (
                f"Such as {USUAL_FORM}, in {settings.RALLY_TIME_ZONE}. If empty, it opens at once."
            )

    def clean_slug(self) -> str:
        try:
            slug = names.event_name(self.cleaned_data["slug"])
        except BadValue as bad:
            raise forms.ValidationError(bad.text) from None
        if Event.objects.filter(slug=slug).exists():
            raise forms.ValidationError("An event has that name already.")
        return slug

    def clean(self) -> None:
        if self.errors:
            return
        try:
            apply_game(self.game(), "", timezone.now, dry_run=True)
        except BadGameFile as bad:
            for mistake in bad.mistakes:
                key = next((part for part in mistake.path[2:] if part in self.fields), None)
                self.add_error(str(key) if key else None, mistake.text)

    def game(self) -> GameFile:
        table = {key: value for key, value in self.cleaned_data.items() if value != ""}
        slug = table.pop("slug", self.instance.slug)
        document = {DAILY: table} if slug == DAILY else {"events": {slug: table}}
        return read_tables(document, ZoneInfo(settings.RALLY_TIME_ZONE), Mistakes())


def _typed(moment: datetime | None) -> str:
    """As a person would type it. A time that the clocks show twice keeps its offset."""
    if moment is None:
        return ""
    local = timezone.localtime(moment)
    is_plain = local.utcoffset() == local.replace(fold=1 - local.fold).utcoffset()
    text = str(local.replace(tzinfo=None) if is_plain else local)
    return text.removesuffix(":00") if is_plain else text
