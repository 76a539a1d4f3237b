"""The header Rally-Player: a request says which account it means."""

import re

from leaderboard.api import urls  # noqa: F401 (It declares the endpoints.)
from leaderboard.api.endpoints import ENDPOINTS
from tests.accounts.test_deletion import whole_database
from tests.accounts.test_devices import code_of, redeem
from tests.fixtures import RACE1, refusal


def test_no_endpoint_acts_for_another_account_than_the_one_named(game):
    ann, bob = game.player("Ann"), game.player("Bob")
    ids = {
        "board": RACE1,
        "code": game.post("rooms", {"seed": 1}, bob).json()["code"],
        "lap": game.race(ann)["id"],
        "player": ann.id,
        "token": "current",
    }
    body = game.lap(seed=99) | {"name": "Cy", "reason": "Rude"}
    before, answers = whole_database(), {}
    for endpoint in (each for each in ENDPOINTS if each.auth == "token"):
        path = re.sub("{(.*?)}", lambda found: str(ids[found[1]]), endpoint.route)
        response = game.request(endpoint.method, path, body, bob, HTTP_RALLY_PLAYER=str(ann.id))
        answers[endpoint.method, endpoint.route] = response.status_code
    assert answers["DELETE", "players/me"] == 412
    assert {request: status for request, status in answers.items() if status != 412} == {}
    assert whole_database() == before


def test_the_right_account_or_none_may_be_named(game):
    ann = game.player()
    for named in (f" {ann.id} ", ""):
        assert game.get("players/me", ann, HTTP_RALLY_PLAYER=named).status_code == 200
    assert refusal(game.get("players/me", ann, HTTP_RALLY_PLAYER="Ann")) == (412, "account_changed")


def test_a_code_is_not_spent_to_leave_another_account_than_the_one_named(game):
    ann, bob = game.player(), game.player()
    code = code_of(game, game.player())
    stale = redeem(game, code, by=bob, HTTP_RALLY_PLAYER=str(ann.id))
    assert refusal(stale) == (412, "account_changed")
    assert redeem(game, code, by=bob, HTTP_RALLY_PLAYER=str(bob.id)).status_code == 201
