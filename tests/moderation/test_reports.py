import json
from datetime import timedelta

import pytest

from leaderboard import limits
from leaderboard.models import Case, Flag
from leaderboard.moderation.reports import names_in
from tests.fixtures import refusal
from tests.moderation.acting import act, rename_self


def report(game, path, by, reason="Too fast"):
    return game.post(f"{path}/reports", {"reason": reason}, by)


def queued():
    return Case.objects.filter(priority__gt=0).count()


def test_a_reporter_has_one_open_report_of_a_target_and_it_hides_nothing(game):
    ann, bob = game.player("Ann"), game.player()
    lap = game.score(ann, 30_000)
    for path in (f"laps/{lap}", f"players/{ann.id}"):
        assert [report(game, path, bob).status_code for _ in range(2)] == [201, 200]
    assert [flag.evidence for flag in Flag.objects.order_by("id")] == [
        {"text": "Too fast"},
        {"text": "Too fast", "name": "Ann"},
    ]
    assert (queued(), game.names()) == (2, ["Ann"])


def test_more_words_join_an_open_report_until_it_is_full_and_are_exported(game):
    path, bob = f"laps/{game.score(game.player(), 30_000)}", game.player()
    reasons = [f"Detail {n}" for n in range(limits.REPORT_PARTS)]
    for reason in (*reasons, reasons[0]):
        assert report(game, path, bob, reason).status_code < 300
    assert refusal(report(game, path, bob, "Too much")) == (409, "limit_reached")
    [exported] = json.loads(game.get("players/me/export", bob).getvalue())["reports"]
    assert exported["reason"].splitlines() == reasons


def test_a_report_of_a_players_next_name_keeps_the_first_name_too(game):
    ann, bob = game.player("Rude"), game.player()
    report(game, f"players/{ann.id}", bob)
    rename_self(game, ann, "Worse")
    report(game, f"players/{ann.id}", bob)
    assert names_in(Flag.objects.get().evidence) == ["Rude", "Worse"]


def test_undoing_a_clear_reopens_reports_but_not_one_that_was_repeated(game):
    bob, cat = game.player(), game.player()
    lap = game.score(game.player(), 30_000)
    for by in (bob, cat):
        report(game, f"laps/{lap}", by)
    clear = act(game, "clear", lap)
    assert queued() == 0
    assert report(game, f"laps/{lap}", bob).status_code == 201
    act(game, "undo", clear)
    still_open = Flag.objects.filter(closed_by=None).values_list("reporter", flat=True)
    assert sorted(still_open) == [bob.id, cat.id]


@pytest.mark.parametrize("reason", ["", " \n", "x" * (limits.REPORT_CHARACTERS + 1), "a\0b"])
def test_a_report_needs_a_reason_of_bounded_plain_text(game, reason):
    ann = game.player()
    assert refusal(report(game, f"players/{ann.id}", ann, reason)) == (400, "bad_reason")


def test_a_report_needs_a_player_in_good_standing_and_something_to_report(game):
    ann, banned = game.player(), game.player()
    lap = game.score(ann, 30_000)
    act(game, "ban", banned)
    assert refusal(report(game, f"laps/{lap}", None)) == (401, "unauthenticated")
    assert refusal(report(game, f"laps/{lap}", banned)) == (403, "banned")
    assert refusal(report(game, "laps/999", ann)) == (404, "not_found")
    assert refusal(report(game, "players/999", ann)) == (404, "not_found")
    act(game, "disqualify", lap)
    assert refusal(report(game, f"laps/{lap}", ann)) == (409, "nothing_to_do")


def test_reports_are_rate_limited(game):
    ann = game.player()
    for _ in range(limits.REPORTS_BY_PLAYER.most):
        assert report(game, f"players/{ann.id}", ann).status_code < 300
    assert refusal(report(game, f"players/{ann.id}", ann)) == (429, "rate_limited")


@pytest.mark.parametrize("relenting", ["unban", "ban"])
def test_flags_return_when_a_ban_for_good_is_lifted_or_shortened(game, relenting):
    ann = game.player()
    report(game, f"laps/{game.score(ann, 30_000)}", game.player())
    act(game, "ban", ann)
    assert not Flag.objects.filter(closed_by=None)
    relented = act(game, relenting, ann, until=game.now + timedelta(days=7))
    assert Flag.objects.get().closed_by is None
    assert queued()
    act(game, "undo", relented)
    assert Flag.objects.get().closed_by.kind == "ban"


@pytest.mark.parametrize("closing", ["ban", "clear"])
def test_flags_stay_closed_on_a_lap_that_was_disqualified_meanwhile(game, closing):
    lap = game.score(game.player(), 30_000)
    report(game, f"laps/{lap}", game.player())
    closed = act(game, closing, lap)
    disqualified = act(game, "disqualify", lap)
    act(game, "undo", closed)
    assert not queued()
    act(game, "undo", disqualified)
    assert queued()


def test_two_reports_by_one_player_that_one_decision_closed_reopen_as_one(game):
    lap, bob = game.score(game.player(), 30_000), game.player()
    report(game, f"laps/{lap}", bob, "First")
    cleared = act(game, "clear", lap)
    report(game, f"laps/{lap}", bob, "Second")
    disqualified = act(game, "disqualify", lap)
    act(game, "undo", cleared)
    act(game, "undo", disqualified)
    assert Flag.objects.get(closed_by=None).evidence["text"] == "Second"
