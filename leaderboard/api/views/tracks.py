"""Days and tracks."""

import datetime as dt
from collections.abc import Callable

import msgspec
from django.conf import settings

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import FIXED, REVALIDATE, Reply, cacheable
from leaderboard.api.terms import READ_REFUSALS, TRACK_REFUSALS
from leaderboard.boards import calendar, seals
from leaderboard.boards.ids import parse_date
from leaderboard.boards.lookup import boards_of, find_track
from leaderboard.boards.schedule import ONE_DAY
from leaderboard.infra.caches import Cache
from trackgen import minimap
from trackgen.track import Track

SVG = "image/svg+xml"
PNG = "image/png"

_rendered: Cache[bytes] = Cache(12 * 2**20, weigh=len)


class Seal(msgspec.Struct):
    """`sha256` is the hash of the secret's text. The secret appears when its day opens."""

    date: dt.date
    sha256: str
    secret: str | None = None


class DayReport(msgspec.Struct):
    """`boards` are the three races, and `set` is the board that sums them."""

    date: dt.date
    opens_at: dt.datetime
    closes_at: dt.datetime
    accepts_until: dt.datetime
    boards: list[str]
    set: str
    tickets: str
    seal: Seal | None


class Seals(msgspec.Struct):
    seals: list[Seal]


@Endpoint("GET", "days/{day}", refuses=READ_REFUSALS)
def read_day(context: RequestContext, day: str) -> DayReport:
    """Read a day's hours and boards, and whether tickets are `optional` or `required`."""
    found = calendar.day_of(parse_date(day), context.now)
    whole, *races = boards_of(found.date, context.now)
    return DayReport(
        found.date,
        found.opens_at,
        found.closes_at,
        found.accepts_until,
        [race.name for race in races],
        whole.name,
        settings.RALLY_TICKETS,
        Seal(found.date, seals.commitment(found.secret), found.secret) if found.secret else None,
    )


@Endpoint("GET", "seals")
def read_seals(context: RequestContext) -> Seals:
    """Read the hashes of the coming week's secrets. There are none unless tracks are sealed."""
    today = calendar.today(context.now)
    coming = seals.coming_commitments(today.event, today.date + ONE_DAY)
    return Seals([Seal(day, sha256) for day, sha256 in coming.items()])


@Endpoint("GET", "tracks/{track}", (200, 304), refuses=TRACK_REFUSALS, returns=Track)
def read_track(context: RequestContext, track: str) -> Reply:
    """Read all that a client needs to simulate and draw a track."""
    return _render(context, track, "application/json", msgspec.json.encode)


@Endpoint("GET", "tracks/{track}/minimap.svg", (200, 304), refuses=TRACK_REFUSALS, content_type=SVG)
def read_minimap(context: RequestContext, track: str) -> Reply:
    """Read a track's minimap."""
    return _render(context, track, SVG, lambda found: minimap.svg(found).encode())


@Endpoint(
    "GET",
    "tracks/{track}/picture.png",
    (200, 304),
    refuses=TRACK_REFUSALS,
    content_type=PNG,
    pool="pictures",
)
def read_picture(context: RequestContext, track: str) -> Reply:
    """Read a picture of a whole track, as link previews show it."""
    return _render(context, track, PNG, _draw_picture)


def _draw_picture(track: Track) -> bytes:
    from trackgen import picture  # Late: its numpy and Pillow take 14 MB a process.

    return picture.png(track)


def _render(
    context: RequestContext, track_id: str, content_type: str, draw: Callable[[Track], bytes]
) -> Reply:
    spec, _ = find_track(track_id, context.now)
    body = _rendered.get((spec, content_type))
    if body is None:
        if content_type == PNG:
            context.spend(limits.COLD_PICTURES)
        body = _rendered.put((spec, content_type), draw(context.budget.track(spec)))
    # Any other name, such as today-race1, may come to mean another track.
    lasting = FIXED if track_id == spec.id else REVALIDATE
    return cacheable(context, body, lasting, content_type)
