"""Where moderation meets a player's own account."""

import pytest

from leaderboard.models import Action, Case, Flag, Player
from leaderboard.refusals import Refusal
from tests.fixtures import refusal
from tests.moderation.acting import act


def test_a_player_reads_why_they_were_renamed_and_cannot_take_the_name_back(game):
    ann = game.player("Rude")
    act(game, "rename", ann, "Offensive")
    assert [each["reason"] for each in game.read("players/me", ann)["notices"]] == ["Offensive"]
    assert b"Offensive" not in game.get(f"players/{ann.id}").content
    assert refusal(game.request("PATCH", "players/me", {"name": "rude1"}, ann)) == (400, "bad_name")
    assert game.request("PATCH", "players/me", {"name": "Ann"}, ann).status_code == 200
    assert game.read("players/me", ann)["notices"] == []


def test_deleting_an_account_erases_its_old_names_and_reports_but_not_the_decisions(game):
    ann, bob = game.player("Rude"), game.player()
    game.post(f"players/{ann.id}/reports", {"reason": "Rude is rude"}, bob)
    game.post(f"players/{bob.id}/reports", {"reason": "My own words"}, ann)
    rename = act(game, "rename", ann, "Offensive")
    assert game.request("DELETE", "players/me", by=ann).status_code == 204
    assert list(Action.objects.values_list("old_name", "reason")) == [("", "Offensive")]
    assert not Flag.objects.exists()
    assert not Case.objects.filter(priority__gt=0).exists()
    with pytest.raises(Refusal, match="deleted"):
        act(game, "undo", rename)
    assert Player.objects.get(pk=ann.id).name == ""
