import pytest

from leaderboard.models import Token
from tests.fixtures import refusal


def test_a_token_is_stored_only_as_a_hash(game):
    player = game.player()
    assert player.token[3:] not in str(list(Token.objects.values()))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("  Red \u00a0 Fox\r\n", "Red Fox"),
        ("\uff26\uff4f\uff58", "Fox"),
        ("Rene\u0301", "René"),
        ("山の狐", "山の狐"),
        ("葛\U000e0100城", "葛\U000e0100城"),
        ("O\u00b4Neil", "O\u2019Neil"),
        ("\u0645\u06cc\u200c\u0631\u0648\u0645", "\u0645\u06cc\u200c\u0631\u0648\u0645"),
        ("Fox \u2764\ufe0f", "Fox \u2764\ufe0f"),
        ("<b>Fox</b>", "<b>Fox</b>"),
    ],
)
def test_a_name_takes_any_script_and_is_normalised(game, typed, shown):
    assert game.player(typed).name == shown


@pytest.mark.parametrize("twin", ["STRASSE FOX", "straße  fox", "\uff33trasse fox"])
def test_names_are_unique_regardless_of_case_and_width(game, twin):
    game.player("Straße Fox")
    assert refusal(game.post("players", {"name": twin})) == (409, "name_taken")


@pytest.mark.parametrize("unseen", "\0\n\t\u200b\u200d\u202e\u3164\u2800\u00ad\ufeff")
def test_control_and_invisible_characters_are_refused_by_name(game, unseen):
    response = game.post("players", {"name": f"Red{unseen}Fox"})
    assert refusal(response) == (400, "bad_name")
    assert "control or invisible" in response.json()["detail"]


@pytest.mark.parametrize("name", ["", "   ", "x" * 33, "x" + "\u0316" * 9])
def test_an_empty_long_or_smeared_name_is_refused(game, name):
    assert refusal(game.post("players", {"name": name})) == (400, "bad_name")


def test_a_country_is_a_code_or_a_name_in_any_case(game):
    typed = (" de", "Germany", "DEU", "uk", "")
    assert [game.player(country=text).country for text in typed] == ["DE", "DE", "DE", "GB", None]
    everyday = ("Russia", "turkey", "The  Netherlands", "Ivory Coast")
    assert [game.player(country=text).country for text in everyday] == ["RU", "TR", "NL", "CI"]
    assert refusal(game.post("players", {"name": "Fox", "country": "ZZ"})) == (400, "bad_country")
