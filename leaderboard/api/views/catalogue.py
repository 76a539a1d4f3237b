"""The tracks and vehicles that are published, for rooms to use."""

from typing import Annotated, Any

import msgspec
from django.db.models import QuerySet
from msgspec import Meta

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.terms import Cursor
from leaderboard.boards.ids import NAME
from leaderboard.models import PublishedLayout, PublishedVehicle
from leaderboard.refusals import Refusal
from trackgen.spec import Kind
from trackgen.track import Vehicle

Limit = Annotated[int, Meta(description="Rows to give.", ge=1, le=limits.PAGE_NAMES)]


class NamesQuery(msgspec.Struct, frozen=True):
    limit: Limit = limits.PAGE_NAMES
    cursor: Cursor | None = None


class NamedTrack(msgspec.Struct):
    """`id` is that of the track as it is published now, with the stock truck and one lap.

    A `studio` track has no JSON under that id, as it can be raced only with a ruleset.
    """

    name: str
    id: str
    kind: Kind


class NamedTracks(msgspec.Struct):
    tracks: list[NamedTrack]
    next: str | None


class NamedVehicle(msgspec.Struct):
    name: str
    handling: Vehicle


class NamedVehicles(msgspec.Struct):
    vehicles: list[NamedVehicle]
    next: str | None


@Endpoint("GET", "tracks", refuses=("bad_cursor",))
def list_tracks(context: RequestContext, query: NamesQuery) -> NamedTracks:
    """List the published hand-made tracks, by name."""
    rows, following = _page(PublishedLayout.objects.values_list("name", "layout__type"), query)
    kinds: dict[str, Kind] = {"tiles": "dirt", "spline": "circuit", "studio": "studio"}
    tracks = [NamedTrack(name, f"track-{name}", kinds[tag]) for name, tag in rows]
    return NamedTracks(tracks, following)


@Endpoint("GET", "vehicles", refuses=("bad_cursor",))
def list_vehicles(context: RequestContext, query: NamesQuery) -> NamedVehicles:
    """List the published vehicles, by name."""
    rows, following = _page(PublishedVehicle.objects.values_list("name", "handling"), query)
    vehicles = [NamedVehicle(name, msgspec.convert(handling, Vehicle)) for name, handling in rows]
    return NamedVehicles(vehicles, following)


def _page(rows: QuerySet[Any, Any], query: NamesQuery) -> tuple[list[Any], str | None]:
    if query.cursor and not NAME.fullmatch(query.cursor):
        raise Refusal("bad_cursor", "Use the `next` of this list as the cursor.")
    found = list(rows.filter(name__gt=query.cursor or "").order_by("name")[: query.limit + 1])
    return found[: query.limit], found[query.limit - 1][0] if len(found) > query.limit else None
