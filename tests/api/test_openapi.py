import re
from datetime import timedelta
from typing import Annotated

import httpx
import msgspec
import schemathesis
from msgspec import Meta

from leaderboard.api.openapi_schemas import simplify
from leaderboard.refusals import STATUSES
from tests import ROOT


def operations(document):
    return [each for methods in document["paths"].values() for each in methods.values()]


def test_the_document_is_valid_and_explains_every_operation(game):
    document = game.read("openapi.json")
    schemathesis.openapi.from_dict(document).validate()
    found = operations(document)
    assert len({each["operationId"] for each in found}) == len(found)
    assert [each["operationId"] for each in found if not each["summary"]] == []
    in_paths = [p for each in found for p in each["parameters"] if p["in"] == "path"]
    assert [p["name"] for p in in_paths if "example" not in p] == []


def test_the_document_and_the_manual_name_every_refusal(game):
    responses = [
        r for each in operations(game.read("openapi.json")) for r in each["responses"].values()
    ]
    named = {code for each in responses for code in re.findall(r"`(\w+)`", each["description"])}
    assert set(STATUSES) - named == {"method_not_allowed"}
    manual = (ROOT / "docs/api.md").read_text()
    rows = re.findall(r"(?m)^\| (\d{3}) \| (.*?) \|", manual)
    listed = {code: int(status) for status, cell in rows for code in re.findall(r"`(\w+)`", cell)}
    assert listed == STATUSES


def test_every_operation_that_takes_a_players_token_takes_the_account_it_means(game):
    for each in operations(game.read("openapi.json")):
        takes_token = {"token": []} in each["security"]
        assert ("Rally-Player" in [p["name"] for p in each["parameters"]]) == takes_token
        assert ("412" in each["responses"]) == takes_token


def test_the_document_binds_an_error_to_its_status_and_codes(game):
    operation = schemathesis.openapi.from_dict(game.read("openapi.json"))["/laps/{lap}"]["GET"]
    real = game.get("laps/1")

    def conforms(**change):
        response = httpx.Response(
            real.status_code,
            headers=dict(real.headers),
            json=real.json() | change,
            request=httpx.Request("GET", "http://testserver/api/v1/laps/1"),
        )
        response.elapsed = timedelta()
        return operation.is_valid_response(response)

    assert conforms()
    assert [conforms(code="banned"), conforms(status=403), conforms(detail=None)] == [False] * 3


def test_schemas_are_simplified_at_any_depth():
    whole = Annotated[int, Meta(ge=1)] | Annotated[float, Meta(ge=1, multiple_of=1)]
    schema = simplify(msgspec.json.schema(dict[str, list[tuple[whole, int]] | str]))
    runs, text = schema["additionalProperties"]["anyOf"]
    assert text == {"type": "string"}
    assert runs["items"]["prefixItems"] == [{"type": "integer", "minimum": 1}, {"type": "integer"}]
    assert runs["items"]["items"] == {"type": "integer"}


def test_the_page_tries_a_request_and_loads_nothing_from_elsewhere(server, page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(f"{server.url}/api/docs")
    page.get_by_text("Read a day's hours").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert "accepts_until" in page.locator(".live-responses-table").inner_text()
    assert f"{server.url}/api/v1/days/today" in urls
    assert [url for url in urls if not url.startswith((server.url, "data:"))] == []
