import pytest

from tests.accounts.test_devices import code_of, redeem
from tests.accounts.test_recovery import recovery_code
from tests.fairplay.test_tickets import LAPS, ticket
from tests.fixtures import refusal
from tests.moderation.acting import act


@pytest.fixture
def rotate(settings):
    def rotate(new_key):
        settings.SECRET_KEY_FALLBACKS = [str(settings.SECRET_KEY), *settings.SECRET_KEY_FALLBACKS]
        settings.SECRET_KEY = new_key

    return rotate


def test_a_ticket_is_good_for_as_long_as_its_key_is_kept(game, settings, rotate):
    ann, kept, dropped = game.player(), ticket(game), ticket(game)
    rotate("second")
    rotate("third")
    newest = ticket(game)
    game.wait(minutes=2)
    game.send(ann, game.lap() | kept)
    settings.SECRET_KEY_FALLBACKS = []
    assert refusal(game.post(LAPS, game.lap(seed=2) | dropped, ann)) == (400, "bad_ticket")
    game.send(ann, game.lap(seed=2) | newest)


def test_a_device_code_outlasts_a_new_key(game, rotate):
    code = code_of(game, game.player())
    rotate("second")
    assert redeem(game, code).status_code == 201


def test_a_user_who_deleted_a_banned_player_stays_out(game, studio, rotate):
    ann = studio.user("ann")
    act(game, "ban", ann)
    game.request("DELETE", "players/me", by=ann)
    rotate("second")
    assert refusal(studio.sign_in("ann")) == (403, "banned")


def test_a_recovery_code_needs_no_earlier_key(game, settings):
    code = recovery_code(game, game.player())
    settings.SECRET_KEY = "another"
    assert redeem(game, code).status_code == 201
