from types import SimpleNamespace

import pytest

from leaderboard import limits
from leaderboard.models import DeviceCode
from tests.fixtures import refusal


def code_of(game, player):
    return game.post("players/me/device-codes", by=player).json()["code"]


def redeem(game, code, **extra):
    return game.post("devices", {"code": code}, **extra)


@pytest.mark.parametrize("typed", [str, str.lower, lambda code: f" {code.replace('-', ' ')}\n"])
def test_a_code_signs_in_one_device_however_it_is_typed(game, typed):
    ann = game.player("Ann")
    code = code_of(game, ann)
    assert code[:5] not in str(DeviceCode.objects.values().get())
    phone = SimpleNamespace(**redeem(game, typed(code)).json())
    assert phone.token != ann.token
    assert game.read("players/me", phone) == game.read("players/me", ann)
    assert refusal(redeem(game, code)) == (404, "not_found")


def test_a_code_ends_when_it_is_replaced_or_ten_minutes_old(game):
    ann = game.player()
    first, second = code_of(game, ann), code_of(game, ann)
    assert refusal(redeem(game, first)) == (404, "not_found")
    game.wait(minutes=10)
    assert refusal(redeem(game, second)) == (404, "not_found")
    game.work("slow")
    assert not DeviceCode.objects.exists()


def test_an_address_that_keeps_guessing_is_refused_even_the_right_code(game):
    code = code_of(game, game.player())
    for _ in range(limits.BAD_DEVICE_CODES.most):
        assert redeem(game, "CCCCC-CCCCC").status_code == 404
    assert refusal(redeem(game, code)) == (429, "rate_limited")
    assert redeem(game, code, REMOTE_ADDR="192.0.2.7").status_code == 201


def test_a_revoked_token_stops_at_once_and_so_does_the_code_it_asked_for(game):
    ann, bob = game.player(), game.player()
    phone = SimpleNamespace(**redeem(game, code_of(game, ann)).json())
    code = code_of(game, phone)
    tokens = game.read("players/me/tokens", ann)["tokens"]
    assert [token["current"] for token in tokens] == [True, False]
    path = f"players/me/tokens/{tokens[1]['id']}"
    assert refusal(game.request("DELETE", path, by=bob)) == (404, "not_found")
    assert game.request("DELETE", path, by=ann).status_code == 204
    assert refusal(game.get("players/me", phone)) == (401, "unauthenticated")
    assert refusal(redeem(game, code)) == (404, "not_found")
    assert game.request("DELETE", "players/me/tokens/current", by=ann).status_code == 204
    assert refusal(game.get("players/me", ann)) == (401, "unauthenticated")
