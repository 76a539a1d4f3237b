import pytest
from django.db import OperationalError
from django.template.loader import render_to_string
from django.test import Client

from tests.fixtures import RACE1
from tests.pages.reading import visit, words


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/nowhere", 404, "There is no page at this address"),
        ("/boards/nonsense", 404, "No such board"),
        ("/boards/03-04-2026-race1", 400, "more than one date"),
        ("/boards/%00-race1", 400, "is not a date"),
        (f"/boards/{RACE1}?cursor=x", 400, "as the cursor"),
        (f"/boards/{RACE1}?country=<b>", 400, "knows no country '<b>'"),
        (f"/boards/{RACE1}?around=99999999999999", 404, "named by their id"),
        ("/laps/99999999999999999999999", 404, "No lap has that id"),
        ("/players/12345", 404, "No player has that id"),
        ("/players/12345%00", 404, "named by their id"),
        ("/archive?month=2026-10", 404, "to September 2026"),
        ("/archive?month=0001-01", 404, "from January 2000"),
        ("/archive?month=2026-31", 400, "is not a date"),
        ("/championship?week=soon", 400, "is not a date"),
        ("/championship?week=2026-09-14", 404, "has not begun"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_what_is_wrong(game, path, status, said):
    page = words(visit(game, path, status))
    assert said in page
    assert "Back to today" in page


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [(OperationalError("secret"), 503, "In the pits"), (KeyError("secret"), 500, "Engine trouble")],
)
def test_a_failure_gets_a_page_without_its_details(game, monkeypatch, error, status, said):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("leaderboard.infra.sql.run", fail)
    page = visit(game, f"/boards/{RACE1}", status)
    assert said in page
    assert "secret" not in page


def test_pages_only_read(game):
    assert game.client.head("/").status_code == 200
    assert Client(enforce_csrf_checks=True).post("/").status_code == 405


def test_a_stale_form_is_explained(game):
    response = Client(enforce_csrf_checks=True).post("/admin/login/")
    assert response.status_code == 403
    assert b"That form has expired" in response.content


@pytest.mark.parametrize("status", [400, 403, 500, 503])
def test_an_error_page_needs_no_request_and_no_database(status):
    assert f">{status}</p>" in render_to_string(f"{status}.html")
