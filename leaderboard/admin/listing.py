"""What every moderation list shares: it is read-only, counts nothing, and pages by a cursor."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.template.response import TemplateResponse
from django.utils.text import capfirst

from leaderboard.admin.search import HELP, Search, parse_search
from leaderboard.boards.ids import number_in
from leaderboard.moderation.preconditions import Seen
from leaderboard.moderation.staff import PERMISSION

ROWS = 50
CURSOR = "from"

Rows = QuerySet[Any]


class Page(NamedTuple):
    rows: list[Any]
    next: int | None = None
    note: str = ""


class ListQuery(NamedTuple):
    search: Search
    filters: QueryDict
    cursor: int | None


def page_of(rows: Rows, cursor_of: Callable[[Any], int] = lambda row: row.pk) -> Page:
    found = list(rows[: ROWS + 1])
    return Page(found[:ROWS], cursor_of(found[ROWS]) if len(found) > ROWS else None)


def newest(rows: Rows, cursor: int | None) -> Page:
    return page_of((rows.filter(pk__lte=cursor) if cursor else rows).order_by("-pk"))


def scan(rows: Rows, cursor: int | None, span: int, ids: range | None = None) -> Page:
    """For a filter that no index serves: reads at most `span` ids, and says where it stopped."""
    ids = range(1, last_id(rows) + 1) if ids is None else ids
    high = min(cursor or ids.stop, ids.stop - 1)
    low = max(high - span + 1, ids.start)
    page = page_of(rows.filter(pk__range=(low, high)).order_by("-pk"))
    if page.next or low == ids.start:
        return page
    return Page(page.rows, low - 1, f"Searched ids {high:,} to {low:,}. Older ones may match too.")


def last_id(rows: Rows) -> int:
    return rows.model.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def choice_filter(name: str, label: str, choices: dict[str, tuple[str, Any]]) -> type[Any]:
    """A filter from each value's label and condition."""

    class Filter(admin.SimpleListFilter):
        title, parameter_name = label, name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, text) for value, (text, _) in choices.items()]

        def queryset(self, request: HttpRequest, queryset: Rows) -> Rows:
            chosen = choices.get(self.value() or "")
            return queryset.filter(chosen[1]) if chosen else queryset

    return Filter


def show(screens: Any, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    """A page among a `ModelAdmin`'s screens."""
    context = screens.admin_site.each_context(request) | {"opts": screens.opts} | context
    return TemplateResponse(request, f"admin/moderation/{template}.html", context)


class _CursorList(ChangeList):
    def get_filters_params(self, params: Any = None) -> Any:
        # Dropped for good, so that a new search or filter starts from the first page.
        self.params.pop(CURSOR, None)
        self.filter_params.pop(CURSOR, None)
        return super().get_filters_params(params)

    def get_results(self, request: HttpRequest) -> None:
        assert isinstance(self.model_admin, Listing)
        query = ListQuery(
            parse_search(self.query), request.GET, number_in(request.GET.get(CURSOR, ""))
        )
        page = self.model_admin.read_page(self.queryset, query)
        self.result_list, self.result_count = page.rows, len(page.rows)
        self.note = f"{page.note} {query.search.note}"
        self.next_url = page.next and self.get_query_string({CURSOR: page.next})
        self.first_url = query.cursor and self.get_query_string()
        self.full_result_count = self.result_count  # Hides "50 results", which is no total.
        self.show_admin_actions = True
        self.show_full_result_count = self.can_show_all = self.multi_page = False


class Listing(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows change only through `moderation.actions`, so not even a superuser may edit them."""

    change_list_template = "admin/moderation/list.html"
    list_display_links = None
    search_fields = ["id"]  # Only so that Django draws the box.
    search_help_text = HELP
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ()

    def read_page(self, rows: Rows, query: ListQuery) -> Page:
        return newest(rows, query.cursor)

    def screen(self, request: HttpRequest, row: Any, seen: Seen) -> HttpResponse:
        raise Http404

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if row := self.get_queryset(request).filter(pk=number_in(object_id)).first():
            return row
        raise Http404

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if request.method not in ("GET", "HEAD"):
            raise PermissionDenied
        seen = Seen.current()
        return self.screen(request, self.find(request, object_id), seen)

    def get_urls(self) -> list[Any]:
        return [
            url for url in super().get_urls() if not str(url.name).endswith(("history", "delete"))
        ]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _CursorList

    def get_search_results(self, request: HttpRequest, rows: Rows, term: str) -> tuple[Rows, bool]:
        return rows, False  # `read_page` searches, as the way to page depends on the search.

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        return any(lookup == getattr(each, "parameter_name", "") for each in self.list_filter)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(PERMISSION)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
