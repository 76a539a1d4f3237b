import math
from types import SimpleNamespace

import pytest

from leaderboard import limits
from leaderboard.accounts import codes
from leaderboard.boards.ids import CODE_LETTERS
from leaderboard.models import RecoveryCode, Token
from leaderboard.players import tokens
from leaderboard.refusals import Refusal
from tests.accounts.test_devices import code_of, redeem
from tests.fixtures import refusal

TYPINGS = [
    str,
    str.lower,
    str.title,
    lambda code: code.replace("-", ""),
    lambda code: f" {code.replace('-', ' ')}\r\n",
    lambda code: code.replace("-", " \N{EN DASH} ") + "\N{ZERO WIDTH SPACE}",
    lambda code: "".join(chr(ord(each) + 0xFEE0) for each in code),  # in full width
]


def recovery_code(game, player):
    response = game.post("players/me/recovery-code", by=player)
    assert (response.status_code, list(response.json())) == (201, ["code"])
    return response.json()["code"]


def device(game, code):
    response = redeem(game, code)
    assert response.status_code == 201, response.content
    return SimpleNamespace(**response.json())


def revoke(game, player, by):
    token_id = tokens.callers([player.token], game.now)[0].token_id
    assert game.request("DELETE", f"players/me/tokens/{token_id}", by=by).status_code == 204


def test_a_code_has_128_bits_and_is_stored_hashed(game):
    letters = recovery_code(game, game.player()).replace("-", "")
    assert len(letters) * math.log2(len(CODE_LETTERS)) >= 128
    assert letters[:8] not in str(RecoveryCode.objects.values().get()).upper().replace("-", "")


def test_a_code_works_years_later_however_it_is_typed_and_again_after_a_lost_reply(game):
    ann = game.player()
    code = recovery_code(game, ann)
    game.wait(days=1000)
    game.work("slow")
    for typed in TYPINGS:
        assert game.read("players/me", device(game, typed(code)))["id"] == ann.id


def test_a_new_code_replaces_the_last_and_a_device_code_does_not(game):
    ann = game.player()
    first, second = recovery_code(game, ann), recovery_code(game, ann)
    device(game, code_of(game, ann))
    assert refusal(redeem(game, first)) == (404, "not_found")
    assert device(game, second).id == ann.id


def test_revoking_the_device_that_made_a_code_withdraws_it(game):
    ann = game.player()
    stolen, spare = device(game, code_of(game, ann)), device(game, code_of(game, ann))
    code = recovery_code(game, stolen)
    revoke(game, spare, by=ann)
    listed = game.read("players/me/tokens", ann)
    assert listed["recovery_code"]["token"] == listed["tokens"][1]["id"]
    revoke(game, stolen, by=ann)
    assert refusal(redeem(game, code)) == (404, "not_found")
    assert game.read("players/me/tokens", ann)["recovery_code"] is None


def test_signing_out_leaves_the_code(game):
    ann = game.player()
    code = recovery_code(game, ann)
    revoke(game, ann, by=ann)
    assert device(game, code).id == ann.id


def test_a_code_outlives_its_token_when_newer_ones_displace_that(game, studio):
    ann = studio.user("ann")
    code = recovery_code(game, ann)
    for _ in range(limits.TOKENS_PER_PLAYER):
        studio.user("ann")
    assert refusal(game.get("players/me", ann)) == (401, "unauthenticated")
    assert game.read("players/me", device(game, code))["id"] == ann.id
    assert Token.objects.count() == limits.TOKENS_PER_PLAYER


@pytest.mark.parametrize("issue", [codes.issue_recovery_code, codes.issue_device_code])
def test_a_token_that_is_revoked_in_mid_request_gets_no_code(game, issue):
    ann = game.player()
    (caller,) = tokens.callers([ann.token], game.now)
    revoke(game, ann, by=device(game, code_of(game, ann)))
    with pytest.raises(Refusal, match="revoked"):
        issue(caller, game.now)


def test_making_using_and_guessing_codes_are_each_limited(game):
    ann = game.player()
    for _ in range(limits.RECOVERY_CODES.most):
        code = recovery_code(game, ann)
    assert refusal(game.post("players/me/recovery-code", by=ann)) == (429, "rate_limited")
    for _ in range(limits.RECOVERIES.most):
        device(game, code)
    assert refusal(redeem(game, code)) == (429, "rate_limited")
    game.wait(hours=1)
    for _ in range(limits.BAD_DEVICE_CODES.most):
        assert redeem(game, code[::-1]).status_code == 404
    assert refusal(redeem(game, code)) == (429, "rate_limited")
    assert redeem(game, code, REMOTE_ADDR="192.0.2.7").status_code == 201


@pytest.mark.parametrize("make", [code_of, recovery_code])
def test_a_code_never_becomes_a_name(game, studio, make):
    ann = game.player("Ann")
    code = make(game, ann)
    for number, typed in enumerate([*TYPINGS, " ".join]):
        body = {"name": typed(code)}
        assert refusal(game.post("players", body)) == (400, "name_is_code")
        assert refusal(game.request("PATCH", "players/me", body, ann)) == (400, "name_is_code")
        assert studio.user(str(number), **body).name.startswith("Driver ")
    assert device(game, code).name == "Ann"


def test_nor_does_a_code_that_no_longer_works(game):
    for name in ("CF7HK-34QRT", "Cf7hk 34qrt", "cf7hk34qrt", "Code: CF7HK-34QRT"):
        assert refusal(game.post("players", {"name": name})) == (400, "name_is_code")


def test_ordinary_names_in_the_letters_of_codes_are_allowed(game):
    names = ("Rhythm4679", "TRY MY FLY 99", "Crypt-Myths", "wwwwwwwwww", "kkkkk kkkkk", "3" * 32)
    assert [game.player(name).name for name in names] == list(names)
