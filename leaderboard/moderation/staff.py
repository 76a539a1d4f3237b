"""The admin's accounts. Each has one role, which stands for Django's flags and permissions."""

from datetime import datetime

from django.contrib.auth.models import Permission, User
from django.db import models

from leaderboard.models import Action

PERMISSION = "leaderboard.moderate"


class Role(models.TextChoices):
    MODERATOR = "moderator"
    SUPERUSER = "superuser"
    NONE = "none", "No access"


def role_of(user: User) -> Role:
    if not (user.is_staff and user.has_perm(PERMISSION)):
        return Role.NONE
    return Role.SUPERUSER if user.is_superuser else Role.MODERATOR


def give_role(user: User, role: str) -> None:
    user.is_active = user.is_staff = role != Role.NONE
    user.is_superuser = role == Role.SUPERUSER
    user.save()
    user.groups.clear()
    user.user_permissions.set(Permission.objects.filter(codename="moderate"))


def log(user: User, event: str, author: str, now: datetime) -> Action:
    role = role_of(User.objects.get(pk=user.pk))  # Afresh, as an instance caches its permissions.
    text = f"Account {user} ({role.label.lower()}) {event}."
    return Action.record(Action.Kind.ACCOUNT, text, author, now)
