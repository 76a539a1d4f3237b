import pytest


@pytest.mark.parametrize("path", ["/rooms/", "/boards/today-race1/", "/play/"])
def test_a_slash_at_the_end_of_an_address_does_no_harm(game, path):
    assert game.client.get(path, follow=True).status_code == 200
