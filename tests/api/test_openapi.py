import re

import schemathesis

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
