from itertools import permutations

import pytest

from leaderboard.laps import claims, verifying
from leaderboard.models import Action
from leaderboard.refusals import Refusal
from tests.fairplay.test_copies import padded
from tests.moderation.acting import act


def statuses(game, lap_ids):
    return {game.read(f"laps/{lap_id}")["status"] for lap_id in lap_ids}


def times(game):
    return [row["time_ms"] for row in game.ranking()["standings"]]


def test_a_disqualified_best_gives_way_to_the_players_next_lap(game):
    ann = game.player()
    game.score(ann, 33_000)
    game.score(game.player(), 31_000)
    action = act(game, "disqualify", game.score(ann, 30_000))
    assert times(game) == [31_000, 33_000]
    act(game, "undo", action)
    assert times(game) == [30_000, 31_000]


def test_a_closed_day_is_corrected_too(game):
    lap = game.score(game.player(), 30_000)
    game.score(game.player(), 31_000)
    game.wait(days=3)
    game.work("slow")
    act(game, "disqualify", lap)
    assert times(game) == [31_000]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_lap_disqualified_in_a_workers_hands_never_ranks_nor_do_its_resends(game, order):
    cheat = game.player()
    ids = [game.send(cheat, padded(game.lap(), ticks)) for ticks in (1, 2, 3)]
    work = claims.claim_new(game.now).laps
    act(game, "disqualify", ids[1])
    for index in order:
        verifying.record(verifying.replay([work[index]]), game.now)
        assert times(game) == []
    assert statuses(game, ids) == {"disqualified"}


def test_disqualifying_a_pending_resend_takes_the_ranked_lap_at_once(game):
    cheat = game.player()
    game.race(cheat, seed=1)
    act(game, "disqualify", game.send(cheat, padded(game.lap(), 1)))
    assert times(game) == []


@pytest.mark.parametrize("way", ["restore", "undo"])
def test_restore_and_undo_release_every_resend(game, way):
    ann = game.player()
    ids = [game.send(ann, padded(game.lap(), ticks)) for ticks in (1, 2)]
    game.work()
    action = act(game, "disqualify", ids[0])
    ids.append(game.send(ann, padded(game.lap(), 3)))
    game.work()
    assert (statuses(game, ids), times(game)) == ({"disqualified"}, [])
    act(game, way, action if way == "undo" else ids[2])
    ids.append(game.send(ann, padded(game.lap(), 4)))
    game.work()
    assert statuses(game, ids) == {"verified"}
    assert game.ranking()["standings"][0]["lap"] == ids[0]


def test_undoing_a_restore_brings_back_the_first_reason(game):
    ann = game.player()
    lap = game.score(ann, 30_000)
    act(game, "disqualify", lap, "Slow motion")
    act(game, "undo", act(game, "restore", lap, "Appeal"), "Wrong lap")
    assert times(game) == []
    assert game.read(f"laps/{lap}", ann)["notice"]["reason"] == "Slow motion"


def test_only_its_player_is_told_why_a_lap_was_disqualified(game, settings):
    settings.RALLY_CONTACT = "appeals@example.com"
    ann = game.player()
    lap = game.score(ann, 30_000)
    act(game, "disqualify", lap, " Slow\r\nmotion ")
    notice = game.read(f"laps/{lap}", ann)["notice"]
    assert (notice["reason"], notice["contact"]) == ("Slow motion", "appeals@example.com")
    for stranger in (None, game.player()):
        assert b"motion" not in game.get(f"laps/{lap}", stranger).content


def test_a_refused_action_leaves_no_line_in_the_log(game):
    ann = game.player()
    lap, other = game.score(ann, 30_000), game.score(ann, 31_000)
    lifted = act(game, "disqualify", lap)
    act(game, "restore", lap)
    again = act(game, "disqualify", lap)
    ban = act(game, "ban", ann)
    undo = act(game, "undo", ban)
    for kind, target, reason in [
        ("disqualify", lap, "Twice"),
        ("disqualify", other, " "),
        ("disqualify", other, "a\0b"),
        ("restore", other, "Not disqualified"),
        ("clear", other, "No flags"),
        ("unban", ann, "Not banned"),
        ("undo", lifted, "Overtaken"),
        ("undo", ban, "Twice"),
        ("undo", undo, "An undo"),
    ]:
        with pytest.raises(Refusal):
            act(game, kind, target, reason)
    assert Action.objects.count() == 5
    assert [each.pk for each in again.disqualified_laps.all()] == [lap]
