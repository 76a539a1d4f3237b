import pycountry
import pytest

from leaderboard.models import Token
from leaderboard.players.countries import clean_country, country_names
from leaderboard.players.names import neutral_name
from tests.fixtures import refusal


def tag_flag(code):
    return "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in code) + "\U000e007f"


SCOTLAND = tag_flag("gbsct")


def test_a_token_is_stored_only_as_a_hash(game):
    player = game.player()
    assert player.token[3:] not in str(list(Token.objects.values()))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("  Red \u00a0 Fox\r\n", "Red Fox"),
        ("\uff26\uff4f\uff58", "\uff26\uff4f\uff58"),
        ("ㅋㅋㅠㅠ", "ㅋㅋㅠㅠ"),
        ("Mika\u200b", "Mika"),
        ("\ufeff\u202a Mika \u202c", "Mika"),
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


@pytest.mark.parametrize("name", ["", "   ", "\u200b", "x" * 33, "x" + "\u0316" * 9])
def test_an_empty_long_or_smeared_name_is_refused(game, name):
    assert refusal(game.post("players", {"name": name})) == (400, "bad_name")


def test_a_country_is_a_code_or_a_name_in_any_case(game):
    typed = (" de", "Germany", "DEU", "uk", "")
    assert [game.player(country=text).country for text in typed] == ["DE", "DE", "DE", "GB", None]
    everyday = ("Russia", "turkey", "The  Netherlands", "Ivory Coast")
    assert [game.player(country=text).country for text in everyday] == ["RU", "TR", "NL", "CI"]
    assert refusal(game.post("players", {"name": "Fox", "country": "ZZ"})) == (400, "bad_country")


def test_a_country_may_be_named_as_people_name_it():
    everyday = {
        "Scotland": "GB",
        "northern ireland": "GB",
        SCOTLAND: "GB",
        "Curacao": "CW",
        "Cote d\u2019Ivoire": "CI",
        "TÜRKİYE": "TR",
        "St. Kitts & Nevis": "KN",
        "Republic of Korea": "KR",
        "Democratic Republic of the Congo": "CD",
        "Falkland Islands": "FK",
        "U.S.A.": "US",
        "Finland\u200b": "FI",
        "\u200b": "",
    }
    assert {typed: clean_country(typed) for typed in everyday} == everyday


def test_every_spelling_in_the_standard_names_its_own_country():
    for country in pycountry.countries:
        for spelling in dict(country).values():
            for typed in (spelling, spelling.lower(), spelling.upper(), spelling.title()):
                assert clean_country(typed) == country.alpha_2


def test_countries_are_listed_as_if_they_had_no_accents():
    assert list(country_names())[:3] == ["AF", "AX", "AL"]


@pytest.mark.parametrize(
    "emoji",
    [
        SCOTLAND,
        "🇫🇮",
        "1\ufe0f\u20e3",
        "#\u20e3",
        "🏳\ufe0f\u200d⚧\ufe0f",
        "👨\u200d👩\u200d👧\u200d👦",
        "👩🏽\u200d❤\ufe0f\u200d💋\u200d👨🏿",
    ],
)
def test_any_standard_emoji_is_one_character_of_a_name(game, emoji):
    assert game.player(emoji * 32).name == emoji * 32
    assert refusal(game.post("players", {"name": emoji * 33})) == (400, "bad_name")


def test_tag_characters_spell_only_standard_flags(game):
    assert refusal(game.post("players", {"name": tag_flag("hello")})) == (400, "bad_name")


@pytest.mark.parametrize(
    ("held", "twin"),
    [
        ("Marco", "M\u0430rco"),
        ("Marco", "\u041carco"),
        ("Marco", "\u041c\u0410R\u0421\u041e"),
        ("Marco", "Marc0"),
        ("marco", "rnarco"),
        ("Mika", "MIK\u0410"),
        ("Ian", "lan"),
        ("İlker", "ilker"),
        ("Işık", "IŞIK"),  # noqa: RUF001
        ("Вова", "вОвА"),
        ("O'Neil", "O\u2019Neil"),
    ],
)
def test_a_look_alike_is_refused_with_the_name_that_it_resembles(game, held, twin):
    game.player(held)
    response = game.post("players", {"name": twin})
    assert refusal(response) == (409, "name_taken")
    assert repr(held) in response.json()["detail"]


def test_names_that_readers_tell_apart_may_all_race(game):
    names = ["Zoe", "Zoë", "Ian", "Lan", "Lân", "Ali", "All", "Soren", "Søren", "Nina", "Нина"]
    names += ["아까", "악가", "ดาว", "คาว", "かき", "かぎ", "राम", "रमा"]
    names += [SCOTLAND, tag_flag("gbwls"), "Badminton", "Vlad Minsk", "Player 1", "Player 7"]
    assert [game.player(name).name for name in names] == names


@pytest.mark.parametrize(
    "name",
    [
        "admin",
        "Moderator",
        "Deleted player",
        "deleted_player 7",
        "\u0410dmin",
        "Adm1n",
        "ADMlN",
        "a.d.m.i.n",
        "RallyAdmin",
        "Modérator99",
    ],
)
def test_a_name_cannot_pose_as_the_staff(game, name):
    assert refusal(game.post("players", {"name": name})) == (400, "bad_name")


def test_an_operator_bars_more_words(game, settings):
    settings.RALLY_BARRED_WORDS = ["Race Control", " дурак", "driver", ""]
    for name in ("race control 2", "RaceControl", "ДУРАК", "Fast Driver"):
        assert refusal(game.post("players", {"name": name})) == (400, "bad_name")
    for name in ("Race", "Screwdriver", neutral_name()):
        assert game.player(name).name == name
