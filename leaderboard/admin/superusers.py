"""The base of screens that only a superuser may use."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class ForSuperusers(admin.ModelAdmin):  # type: ignore[type-arg]
    """Whatever permissions another account is given."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission
