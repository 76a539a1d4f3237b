"""Whole boards and rounds as files, and the inputs of archived laps."""

from functools import partial

from django.http import StreamingHttpResponse

from leaderboard.api.context import RequestContext
from leaderboard.api.downloads import download
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import JSON
from leaderboard.api.terms import FILTER_REFUSALS, READ_REFUSALS, CountryQuery
from leaderboard.api.views.files import files_url
from leaderboard.archive import exports, inputs, results, round_file
from leaderboard.boards.ids import parse_slug
from leaderboard.boards.rounds import boards_in, visible_event
from leaderboard.laps.lookup import find_lap
from leaderboard.models.events import DAILY
from leaderboard.players.countries import clean_country

CSV = "text/csv; charset=utf-8"
JSON_LINES = "application/x-ndjson"


@Endpoint("GET", "boards/{board}/export.csv", refuses=FILTER_REFUSALS, content_type=CSV)
def export_csv(context: RequestContext, board: str, query: CountryQuery) -> StreamingHttpResponse:
    """Download a whole ranking for a spreadsheet."""
    found, country = context.board(board), clean_country(query.country)
    return download(context, f"{found.name}.csv", CSV, exports.as_csv, found, country=country)


@Endpoint("GET", "boards/{board}/export.json", refuses=FILTER_REFUSALS, returns=exports.Export)
def export_json(context: RequestContext, board: str, query: CountryQuery) -> StreamingHttpResponse:
    """Download a whole ranking as JSON."""
    found, country = context.board(board), clean_country(query.country)
    return download(context, f"{found.name}.json", JSON, exports.as_json, found, country=country)


_round_endpoint = partial(
    Endpoint,
    "GET",
    auth="optional manage key",
    refuses=(*READ_REFUSALS, "day_not_archived"),
    content_type=JSON_LINES,
)


@_round_endpoint("days/{day}/laps.jsonl")
def export_day(context: RequestContext, day: str) -> StreamingHttpResponse:
    """Download an archived day's ranked laps with their inputs, for `rally audit`."""
    return _download_round(context, DAILY, day, manages=context.has_manage_key())


@_round_endpoint("events/{slug}/rounds/{day}/laps.jsonl")
def export_round(context: RequestContext, slug: str, day: str) -> StreamingHttpResponse:
    """Download an archived round's ranked laps, with the inputs that are public.

    A manage key gets all inputs, and any round: an open one, or a hidden event's.
    """
    manages = context.has_manage_key()
    slug = parse_slug(slug) if manages else visible_event(slug).slug
    return _download_round(context, slug, day, manages=manages)


def _download_round(
    context: RequestContext, slug: str, day: str, *, manages: bool
) -> StreamingHttpResponse:
    found = results.find_round(slug, day, context.now)
    if not manages:
        round_file.check_archived(found, context.now)
    whole, *races = boards_in(found)
    archived = found.is_archived(context.now)
    write = partial(
        round_file.round_file,
        found,
        archived=archived,
        all_inputs=manages,
        files_url=files_url(context),
    )
    return download(context, f"rally-{found}.jsonl", JSON_LINES, write, *races, whole)


@Endpoint("GET", "laps/{lap}/inputs", refuses=("inputs_private",))
def read_inputs(context: RequestContext, lap: str) -> inputs.LapInputs:
    """Read a lap's inputs, once its round is archived, unless its track can be raced again."""
    return inputs.public_inputs(find_lap(lap), context.now)
