from types import SimpleNamespace

import pytest

from leaderboard import limits
from leaderboard.models import Action, Event
from leaderboard.players.tokens import issue_server_key, revoke_server_key
from tests.fixtures import refusal

SPRINT = '[events.sprint]\ntracks = ["random-dirt"]\nrepeat = "monthly"\n'


def key_of(game, *, manages):
    key, secret = issue_server_key("Builds", game.now, manages=manages)
    return SimpleNamespace(key=key, token=secret)


@pytest.fixture
def manager(game):
    return key_of(game, manages=True)


def send(game, by, toml=SPRINT, dry_run=False):
    return game.post("server/game", {"toml": toml, "dry_run": dry_run}, by)


def test_a_manage_key_tries_a_file_and_then_applies_it(game, manager):
    dry = send(game, manager, dry_run=True).json()
    assert not Event.objects.filter(slug="sprint").exists()
    assert send(game, manager).json() == dry | {"dry_run": False}
    assert dry["events"] == [
        {
            "name": "sprint",
            "change": "added",
            "detail": "Its round opens at once.",
            "applies_at": "2026-09-07T12:00:00Z",
            "page": "/events/sprint",
            "boards": ["event-sprint-2026-09-01-race1"],
            "set": "event-sprint-2026-09-01-set",
        }
    ]
    assert game.get("boards/event-sprint-2026-09-01-race1").status_code == 200
    assert [dry["changed"], send(game, manager).json()["changed"]] == [True, False]
    assert Action.objects.get().moderator.startswith(f"Key {manager.key.pk} (Builds, ")


@pytest.mark.parametrize("dry_run", [False, True])
def test_no_other_key_or_token_applies_a_file(game, manager, dry_run):
    revoke_server_key(manager.key, game.now)
    senders = (key_of(game, manages=False), manager, game.player(), None)
    assert [refusal(send(game, by, dry_run=dry_run)) for by in senders] == [
        (403, "not_a_manage_key"),
        *[(401, "unauthenticated")] * 3,
    ]
    assert not Event.objects.filter(slug="sprint").exists()


def test_a_bad_request_changes_nothing(game, manager):
    mistaken = send(game, manager, f"{SPRINT}lap = 2")
    assert refusal(mistaken) == (400, "bad_game_file")
    assert (
        'Line 4, events.sprint.lap: Unknown key. The nearest is "laps"' in mistaken.json()["detail"]
    )
    misspelled = game.post("server/game", {"toml": SPRINT, "dryrun": True}, manager)
    assert refusal(misspelled) == (400, "malformed")
    assert refusal(send(game, manager, SPRINT + "#" * limits.GAME_BODY_BYTES)) == (413, "too_large")
    assert not Event.objects.filter(slug="sprint").exists()


def test_the_largest_file_fits_in_a_request(game, manager):
    padded = (SPRINT + '# "a"\r\n' * limits.GAME_FILE_BYTES)[: limits.GAME_FILE_BYTES]
    assert send(game, manager, padded).json()["changed"]


def test_each_key_has_a_rate(game, manager, settings):
    settings.RALLY_RATE_SCALE = 1.5 / limits.GAME_FILES.most
    senders = [manager] * 3 + [key_of(game, manages=True)]
    assert [send(game, by).status_code for by in senders] == [200, 200, 429, 200]
