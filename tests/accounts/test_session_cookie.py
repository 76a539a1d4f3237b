import pytest

from leaderboard.pages.session import COOKIE


def session(game, player=None):
    headers = {"Authorization": f"Bearer {player.token}"} if player else {}
    return game.client.put("/session", headers=headers)


def test_the_cookie_gives_back_the_last_player_and_is_hidden_from_scripts_and_caches(
    game, settings
):
    settings.SESSION_COOKIE_SECURE = True
    assert session(game).json() == {"player": None, "notices": []}
    session(game, game.player("Ann"))
    session(game, bob := game.player("Bob"))
    response = session(game)
    assert response.json()["player"] == vars(bob)
    assert "no-store" in response["Cache-Control"]
    wanted = {"httponly": True, "secure": True, "samesite": "Strict", "path": "/session"}
    assert {name: response.cookies[COOKIE][name] for name in wanted} == wanted
    assert response.cookies[COOKIE]["max-age"] > 365 * 24 * 3600


def test_the_api_takes_no_cookie(game):
    session(game, game.player())
    assert game.get("players/me").status_code == 401


@pytest.mark.parametrize("path", ["players/me", "players/me/tokens/current"])
def test_deleting_or_signing_out_clears_the_cookie(game, path):
    session(game, ann := game.player())
    game.request("DELETE", path, by=ann)
    response = session(game, ann)
    assert (response.json()["player"], response.cookies[COOKIE]["max-age"]) == (None, 0)


def test_a_stale_tabs_dead_token_does_not_clear_another_players_cookie(game):
    ann, bob = game.player(), game.player()
    game.request("DELETE", "players/me/tokens/current", by=ann)
    session(game, bob)
    assert session(game, ann).cookies[COOKIE].value == bob.token


def test_another_site_can_neither_read_nor_set_the_cookie(game):
    session(game, ann := game.player())
    headers = {"Origin": "https://other.example", "Access-Control-Request-Method": "PUT"}
    for method in ("OPTIONS", "GET", "POST"):
        response = game.client.generic(method, "/session", headers=headers)
        assert (response.status_code, dict(response.cookies)) == (405, {})
        assert "Access-Control-Allow-Origin" not in response
        assert ann.token.encode() not in response.content
