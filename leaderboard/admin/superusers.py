"""The base of screens that only a superuser may use."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import re_path, reverse
from django.utils import timezone
from django.utils.html import format_html_join

from leaderboard.admin import outcomes
from leaderboard.admin.listing import show
from leaderboard.admin.selection import rows_by_id
from leaderboard.infra import sql
from leaderboard.models import Action
from leaderboard.moderation.preconditions import Seen, Stale
from leaderboard.refusals import Refusal


class Operation(NamedTuple):
    """Something done to rows after a confirmation. `run` takes a row, the author and the time."""

    label: str
    effect: str
    run: Callable[[Any, str, datetime], Action]
    applies: Callable[[Any], bool] = lambda row: True


class ForSuperusers(admin.ModelAdmin):  # type: ignore[type-arg]
    """Whatever permissions another account is given."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # Removing is an `Operation`, so that it is logged.


class Managed(ForSuperusers):
    """Rows whose every change is a `log_kind` line of the audit log, and is made only once."""

    change_form_template = "admin/moderation/edit.html"
    log_kind: str
    lock = sql.Lock.ADMIN_FORMS  # held by whoever adds such a line
    operations: dict[str, Operation]

    def title_of(self, row: Any) -> str:
        return str(row)

    def chosen(self, request: HttpRequest, ids: list[str]) -> list[Any]:
        return rows_by_id(self.get_queryset(request), ids)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return self.once(request, partial(super().changeform_view, request, *args, **kwargs))

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        """Django would report a change even if there was none."""
        seen = Seen.parse(request.POST.get("seen", ""))
        if Action.objects.filter(kind=self.log_kind, pk__gt=seen.action).exists():
            return super().response_change(request, obj)
        messages.info(request, "Nothing changed.")
        return redirect(self.url_of("changelist"))

    def once(self, request: HttpRequest, view: Callable[[], HttpResponse]) -> HttpResponse:
        """Runs a view with a form, unless the form is older than the latest change."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        seen = Seen.current()
        if request.method != "POST":
            response = view()
        else:
            try:
                with sql.exclusive(self.lock):
                    Seen.parse(request.POST.get("seen", "")).check_log(Q(kind=self.log_kind))
                    response = view()
            except Stale as stale:
                heading = "Nothing changed, as that form was already sent, or is older than this:"
                outcomes.warn(request, heading, [outcomes.what_changed(stale)])
                return redirect(self.url_of("changelist"))
        if isinstance(response, TemplateResponse):
            response.context_data = {**(response.context_data or {}), "seen": seen}
        return response

    def confirm(self, request: HttpRequest, name: str) -> HttpResponse:
        operation = self.operations[name]
        rows = self.chosen(request, request.GET.getlist("id"))
        if not rows:
            messages.warning(request, "Nothing changed, as what was chosen no longer exists.")
        elif request.method == "POST":
            self.operate(request, operation, rows)
        else:
            titles = [self.title_of(row) for row in rows]
            return show(
                self, request, "confirm", title=operation.label, rows=titles, operation=operation
            )
        return redirect(self.url_of("changelist"))

    def operate(self, request: HttpRequest, operation: Operation, rows: list[Any]) -> None:
        done, skipped = [], []
        for row in rows:
            try:
                done.append(operation.run(row, request.user.get_username(), timezone.now()))
            except Refusal as refusal:
                skipped.append(refusal.detail)
        if done:
            count = f"{operation.label}: {len(done)} of {len(rows)} done."
            messages.success(request, count if len(rows) > 1 else done[0].reason)
        outcomes.warn(request, f"{len(skipped)} skipped." if done else "Nothing changed.", skipped)

    def url_of(self, view: str, *args: Any) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{view}", args=args)

    def confirmation_url(self, name: str, ids: list[Any]) -> str:
        return f"{self.url_of('confirm', name)}?{urlencode({'id': ids}, doseq=True)}"

    def get_urls(self) -> list[Any]:
        def view(request: HttpRequest, name: str) -> HttpResponse:
            return self.once(request, partial(self.confirm, request, name))

        name = f"{self.opts.app_label}_{self.opts.model_name}_confirm"
        route = f"^confirm/(?P<name>{'|'.join(self.operations)})/$"  # A row may be named "confirm".
        confirm = re_path(route, self.admin_site.admin_view(view), name=name)
        return [confirm, *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def lead(
            name: str, model_admin: object, request: HttpRequest, rows: object
        ) -> HttpResponse:
            return redirect(self.confirmation_url(name, request.POST.getlist(ACTION_CHECKBOX_NAME)))

        return {name: (partial(lead, name), name, do.label) for name, do in self.operations.items()}

    @admin.display(description="Actions")
    def buttons(self, row: Any) -> str:
        offered = [(name, do.label) for name, do in self.operations.items() if do.applies(row)]
        links = ((self.confirmation_url(name, [row.pk]), label) for name, label in offered)
        return format_html_join(" ", '<a class="button" href="{}">{}</a>', links)
