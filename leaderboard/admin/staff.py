"""The admin's accounts, with a role in place of Django's flags, groups and permissions."""

from copy import deepcopy
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.utils import timezone

from leaderboard.admin.superusers import Managed, Operation
from leaderboard.models import Action
from leaderboard.moderation import staff
from leaderboard.moderation.staff import Role
from leaderboard.refusals import Refusal

admin.site.unregister([Group, User])


class RoleField(forms.Form):
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.MODERATOR,
        help_text="A superuser moderates, and also manages events, accounts, keys and webhooks.",
    )


class NewAccountForm(RoleField, UserCreationForm):  # type: ignore[type-arg]
    pass


class AccountForm(RoleField, UserChangeForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = staff.role_of(self.instance)


def _delete(user: User, author: str, now: datetime) -> Action:
    if user.get_username() == author:
        raise Refusal("nothing_to_do", "You cannot delete the account that you are using.")
    line = staff.log(user, "was deleted", author, now)
    user.delete()
    return line


@admin.register(User)
class Accounts(Managed, UserAdmin):  # type: ignore[type-arg]
    add_form_template = Managed.change_form_template
    add_form, form = NewAccountForm, AccountForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "role"]})]
    fieldsets = [(None, {"fields": ["username", "password", "role"]})]
    list_display = ["username", "current_role", "last_login", "buttons"]
    list_filter = []
    log_kind = Action.Kind.ACCOUNT
    operations = {
        "delete": Operation("Delete", "Its decisions stay, in force and in the log.", _delete)
    }

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        form = super().get_form(request, obj, **kwargs)
        if obj == request.user:  # So that the last superuser cannot lock everyone out.
            role = form.base_fields["role"] = deepcopy(form.base_fields["role"])
            role.disabled = True
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        if not change or "role" in form.changed_data:
            staff.give_role(obj, form.cleaned_data["role"])

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        staff.log(obj, "was created", request.user.get_username(), timezone.now())
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """Django calls it for a new password too."""
        entry = super().log_change(request, obj, message)
        if message:
            event = f"was edited: {entry.get_change_message().lower().rstrip('.')}"
            staff.log(obj, event, request.user.get_username(), timezone.now())
        return entry

    @admin.display(description="Role")
    def current_role(self, user: User) -> str:
        return staff.role_of(user).label
