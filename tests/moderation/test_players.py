from datetime import timedelta

import pytest

from leaderboard.models import Player
from leaderboard.moderation.notices import notices_for
from leaderboard.moderation.renaming import check_not_barred
from leaderboard.refusals import Refusal
from tests.fixtures import RACES, SET, refusal
from tests.moderation.acting import act


def notices(player):
    return [(each.kind, each.reason) for each in notices_for(Player.objects.get(pk=player.id))]


@pytest.fixture
def leader(game):
    ann, bob = game.player("Ann", "FI"), game.player("Bob", "FI")
    for race in RACES:
        game.score(ann, 30_000, race)
        game.score(bob, 31_000, race)
    return ann


def test_when_the_leader_is_banned_the_runner_up_is_first_in_every_view(game, leader):
    ban = act(game, "ban", leader, "Cheating")
    for board in (*RACES, SET):
        for query in ({}, {"country": "FI"}):
            page = game.ranking(board, **query)
            assert (page["total"], page["standings"][0]["rank"]) == (1, 1)
            assert game.names(board, **query) == ["Bob"]
    assert refusal(game.post(f"boards/{RACES[0]}/laps", game.lap(), leader)) == (403, "banned")
    assert notices(leader) == [("banned", "Cheating")]
    act(game, "undo", ban)
    assert (game.names(SET), notices(leader)) == (["Ann", "Bob"], [])


def test_when_a_ban_runs_out_the_times_return_with_no_ones_action(game, leader):
    act(game, "ban", leader, until=game.now + timedelta(hours=1))
    game.wait(minutes=59)
    game.work()
    assert game.names(SET) == ["Bob"]
    game.wait(minutes=1)
    game.work()
    assert (game.names(), game.names(SET), notices(leader)) == (["Ann", "Bob"], ["Ann", "Bob"], [])


def test_undoing_goes_back_to_the_ban_before(game, leader):
    act(game, "ban", leader, "Short", until=game.now + timedelta(days=1))
    longer = act(game, "ban", leader, "For good")
    unban = act(game, "unban", leader)
    assert game.names() == ["Ann", "Bob"]
    act(game, "undo", unban)
    assert notices(leader) == [("banned", "For good")]
    act(game, "undo", longer)
    assert (notices(leader), game.names()) == ([("banned", "Short")], ["Bob"])


def test_a_forced_rename_reaches_the_rankings_and_bars_the_name_for_that_player(game, leader):
    rename = act(game, "rename", leader, "Impostor")
    assert game.names() == [rename.new_name, "Bob"]
    assert notices(leader) == [("renamed", "Impostor")]
    for name in ("Ann", "ANN", "a n n", "Ann_2"):
        with pytest.raises(Refusal, match="moderator took"):
            check_not_barred(leader.id, name)
    check_not_barred(leader.id, "Annika")
    act(game, "undo", rename)
    check_not_barred(leader.id, "Ann")
    assert (game.names(), notices(leader)) == (["Ann", "Bob"], [])


def test_a_rename_cannot_be_undone_once_another_player_has_the_name(game, leader):
    rename = act(game, "rename", leader)
    game.player("Ann")
    with pytest.raises(Refusal, match="Another player has the name"):
        act(game, "undo", rename)
    assert notices(leader) == [("renamed", "Because")]
