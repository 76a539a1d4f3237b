"""Whole boards and days as files, and the inputs of archived laps."""

from functools import partial

from django.http import StreamingHttpResponse

from leaderboard.api.context import RequestContext
from leaderboard.api.downloads import download
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import JSON
from leaderboard.api.terms import FILTER_REFUSALS, READ_REFUSALS, CountryQuery
from leaderboard.archive import day_file, exports, inputs
from leaderboard.boards import calendar
from leaderboard.boards.ids import parse_date
from leaderboard.boards.lookup import boards_of
from leaderboard.laps.lookup import find_lap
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


@Endpoint(
    "GET",
    "days/{day}/laps.jsonl",
    refuses=(*READ_REFUSALS, "day_not_archived"),
    content_type=JSON_LINES,
)
def export_day(context: RequestContext, day: str) -> StreamingHttpResponse:
    """Download an archived day's ranked laps with their inputs, for `rally audit`."""
    found = calendar.day_of(parse_date(day), context.now)
    day_file.check_archived(found, context.now)
    whole, *races = boards_of(found.date, context.now)
    write = partial(day_file.day_file, found)
    return download(context, f"rally-{found}.jsonl", JSON_LINES, write, *races, whole)


@Endpoint("GET", "laps/{lap}/inputs", refuses=("inputs_private",))
def read_inputs(context: RequestContext, lap: str) -> inputs.LapInputs:
    """Read a lap's inputs, once its day is archived. A room's stay private."""
    return inputs.public_inputs(find_lap(lap), context.now)
