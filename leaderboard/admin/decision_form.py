"""The one form by which a moderator acts, on one target or on many."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.http import QueryDict

from leaderboard import limits
from leaderboard.admin.links import ban_length
from leaderboard.models import Player
from leaderboard.models.players import FOREVER
from leaderboard.moderation.actions import Kind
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

    longer = forms.ChoiceField(
        label="Longer bans",
        choices=[("keep", "Keep them as they are"), ("shorten", "Shorten them")],
        required=False,
        widget=forms.RadioSelect,
    )

    def __init__(
        self,
        kinds: Iterable[str],
        now: datetime,
        players: Sequence[Player] = (),
        data: QueryDict | None = None,
        initial: dict[str, Any] | None = None,
    ) -> None:
        """A ban that would shorten that of one of `players` has to be confirmed."""
        super().__init__(data, initial=initial, label_suffix="")
        self.buttons = [(kind, LABELS[kind]) for kind in kinds]
        groups = [(label, [(text, text) for text in PRESETS[kind]]) for kind, label in self.buttons]
        self.fields["preset"].choices = [("", "Choose a preset"), *groups]  # type: ignore[attr-defined]
        self.fields["preset"].error_messages["invalid_choice"] = (
            "That reason belongs to another action. Choose again."
        )
        days = self.data.get("days", "")
        self.until = now + timedelta(int(days)) if days in BAN_DAYS and days.isdigit() else FOREVER
        if Kind.BAN not in dict(self.buttons):
            del self.fields["days"]
        self.banned_longer = {
            player: player.banned_until
            for player in players
            if "days" in self.fields and player.banned_until and player.banned_until > self.until
        }
        if not self.banned_longer:
            del self.fields["longer"]

    def clean_longer(self) -> str:
        if not self.cleaned_data["longer"]:
            bans = [
                f"{who} is banned {ban_length(end)}." for who, end in self.banned_longer.items()
            ]
            raise forms.ValidationError(
                f"{' '.join(bans)} This ban is shorter: {ban_length(self.until)}. Choose below."
            )
        return str(self.cleaned_data["longer"])

    def clean(self) -> None:
        text = " ".join(self.cleaned_data.get(field, "") for field in ("preset", "words"))
        if not self.errors and not text.strip():
            raise forms.ValidationError("Choose a reason, or write one.")
        try:
            self.reason = "" if self.errors else clean_reason(text, limits.REASON_CHARACTERS)
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
