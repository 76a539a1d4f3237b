"""Every decision is made once, about what was on screen, and its message is true."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from leaderboard.models import Action, Case, Flag, Lap, Player
from leaderboard.models.moderation import SYSTEM
from leaderboard.models.players import FOREVER
from leaderboard.moderation.actions import moderate
from tests.admin.conftest import logged_in
from tests.admin.forms import ADMIN, Form, said, screen, ticking
from tests.moderation.acting import act, rename_self
from tests.moderation.test_reports import report


def decisions():
    return list(Action.objects.exclude(player=None).order_by("id").values_list("kind", flat=True))


def stored(player):
    return Player.objects.get(pk=player.id)


def undo(client, action):
    form = Form(client, f"{ADMIN}/action/decide/?kind=undo&action={action.pk}")
    return said(form.send(kind="undo", words="Oops"))


@pytest.mark.parametrize("kind", ["ban", "rename", "disqualify", "clear"])
def test_a_form_that_is_sent_twice_acts_once(game, moderator, kind):
    lap = game.score(game.player("Ann"), 30_000)
    report(game, f"laps/{lap}", game.player())
    form = screen(moderator, "lap", lap)
    [first], [second] = (said(form.send(kind=kind, words="Why")) for _ in range(2))
    assert first.startswith("success")
    assert second.startswith("warning: Nothing changed. Already done")
    assert decisions() == [kind]


def test_a_form_that_is_sent_many_times_at_once_acts_once(game, moderator):
    form = screen(moderator, "player", game.player().id)
    clients = [logged_in(User.objects.get()) for _ in range(4)]

    def send(client):
        client.post(form.action, form.values | {"kind": "ban", "words": "Why"})
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, clients))
    assert decisions() == ["ban"]


def test_an_old_tab_is_shown_what_it_missed_and_keeps_its_words(game, moderator):
    ann = game.player("Ann")
    old_tab = screen(moderator, "player", ann.id)
    act(game, "ban", ann, until=game.now + timedelta(days=1))
    reply = old_tab.send(kind="ban", words="Mine", days="30")
    assert "out of date. Look again, and then decide. Ban until 2026-09-08" in said(reply)[0]
    assert decisions() == ["ban"]
    Form.on(reply).send(kind="ban")
    assert stored(ann).banned_until == game.now + timedelta(days=30)
    assert Action.objects.latest("id").reason == "Mine"


def test_tabs_on_different_laps_of_one_player_do_not_outdate_each_other(game, moderator):
    ann = game.player()
    for tab in [screen(moderator, "lap", game.score(ann, ms)) for ms in (30_000, 31_000)]:
        tab.send(kind="disqualify", words="Why")
    assert decisions() == ["disqualify"] * 2


def test_words_that_were_not_on_screen_are_not_cleared_unread(game, moderator):
    lap, bob = game.score(game.player(), 30_000), game.player()
    report(game, f"laps/{lap}", bob)
    form = screen(moderator, "lap", lap)
    report(game, f"laps/{lap}", bob, "It skips the bridge")
    reply = form.send(kind="clear", words="Fair")
    assert (decisions(), "It skips the bridge" in reply.text) == ([], True)
    Form.on(reply).send(kind="clear")
    assert not Flag.objects.filter(closed_by=None)


def test_a_ban_is_shortened_only_after_that_is_shown_and_confirmed(game, moderator):
    ann = game.player("Ann")
    act(game, "ban", ann)
    asked = screen(moderator, "player", ann.id).send(kind="ban", words="Again")
    assert "Ann is banned for good. This ban is shorter: until 2026-09-14 12:00" in asked.text
    kept = Form.on(asked).send(kind="ban", longer="keep")
    assert said(kept) == ["warning: Nothing changed. Ann keeps their longer ban."]
    assert stored(ann).banned_until == FOREVER
    Form.on(asked).send(kind="ban", longer="shorten")
    assert stored(ann).banned_until == game.now + timedelta(days=7)


def test_undoing_a_ban_says_what_is_left_or_why_it_cannot(game, moderator):
    ann = game.player("Ann")
    first, second = (act(game, "ban", ann, until=game.now + timedelta(days=7)) for _ in range(2))
    assert f"Action {second.pk} has replaced action {first.pk}" in undo(moderator, first)[0]
    assert f"banned until 2026-09-14 12:00, by action {first.pk}" in undo(moderator, second)[0]
    assert undo(moderator, first) == [f"success: Undo action {first.pk}: Ann."]
    assert stored(ann).banned_until is None
    short = act(game, "ban", ann, until=game.now + timedelta(hours=1))
    game.wait(hours=2)
    assert "already run out" in undo(moderator, short)[0]


def test_undoing_an_overtaken_rename_says_what_it_did_or_why_it_cannot(game, moderator):
    ann = game.player("Rude")
    first, second = act(game, "rename", ann), act(game, "rename", ann)
    assert f"Nothing changed. Action {second.pk} has renamed" in undo(moderator, first)[0]
    assert rename_self(game, ann, "Nice") == 200
    assert "Nice keeps that name, and may take Rude again" in undo(moderator, first)[0]
    assert rename_self(game, ann, "Rude") == 200


@pytest.mark.parametrize("page_opened", ["before", "after"])
def test_a_forced_rename_bars_the_reported_name_and_not_a_later_one(game, moderator, page_opened):
    ann = game.player("Rude")
    report(game, f"players/{ann.id}", game.player())
    forms = {"before": screen(moderator, "player", ann.id)}
    rename_self(game, ann, "Nice")
    forms["after"] = screen(moderator, "player", ann.id)
    [message] = said(forms[page_opened].send(kind="rename", words="Offensive"))
    assert "Bar the name Rude: Nice. The player had already left that name" in message
    assert (stored(ann).name, Flag.objects.filter(closed_by=None).count()) == ("Nice", 0)
    assert [rename_self(game, ann, name) for name in ("Rude", "Ann", "Nice")] == [400, 200, 200]


def test_the_present_name_can_be_taken_along_with_the_reported_one(game, moderator):
    ann = game.player("Rude")
    report(game, f"players/{ann.id}", game.player())
    rename_self(game, ann, "Worse")
    form = screen(moderator, "player", ann.id)
    assert "Tick a name" in form.send(kind="rename", words="No", name=[]).text
    form.send(kind="rename", words="No", name=[f"{ann.id}:Rude", f"{ann.id}:Worse"])
    assert stored(ann).name.startswith("Driver")
    assert [rename_self(game, ann, name) for name in ("Rude", "Worse")] == [400, 400]


@pytest.mark.parametrize("login", ["expired", "renewed in another tab"])
def test_a_decision_outlives_its_login(game, password, login):
    def log_in(form):
        return form.send(username="mod", password=password)

    ann, browser = game.player(), Client(enforce_csrf_checks=True)
    log_in(Form(browser, "/admin/login/"))
    form = screen(browser, "player", ann.id)
    del browser.cookies["sessionid"]
    if login != "expired":
        log_in(Form(browser, "/admin/login/"))
    reply = form.send(kind="ban", preset="Evading a ban.", words="Zoë & <b>", days="30")
    if login == "expired":
        reply = log_in(Form.on(reply))
    assert decisions() == []
    Form.on(reply).send(kind="ban")
    ban = Action.objects.get(kind="ban")
    assert (ban.reason, ban.until) == ("Evading a ban. Zoë & <b>", game.now + timedelta(days=30))


def test_a_form_that_is_drawn_again_still_knows_what_it_did_not_show(game, moderator):
    ann = game.player()
    form = screen(moderator, "player", ann.id)
    act(game, "ban", ann, until=game.now + timedelta(days=1))
    without_a_reason = form.send(kind="ban", days="30")
    reply = Form.on(without_a_reason).send(kind="ban", preset="Evading a ban.")
    assert "out of date" in said(reply)[0]
    assert Action.objects.filter(kind="ban").count() == 1


def test_a_bulk_action_counts_what_it_did_and_what_it_skipped(game, moderator):
    ann, bob = game.player(), game.player()
    laps = [game.score(ann, 30_000 + n) for n in range(8)]
    for path in (f"players/{ann.id}", *(f"laps/{lap}" for lap in laps)):
        report(game, path, bob)
    cases = list(Case.objects.values_list("pk", flat=True))
    act(game, "clear", laps[0])
    form = ticking(moderator, "case", "disqualify", cases)
    assert said(form.page) == ["warning: Left out 1 ticked row that this list no longer holds."]
    assert "7 chosen, and 1 name case left out" in form.page.text
    assert said(form.send(kind="disqualify", words="Why")) == [
        "success: Disqualify: 7 of 8 done. Undo all",
        "warning: 1 skipped. A name case has no lap.",
    ]
    [warning] = said(
        ticking(moderator, "lap", "disqualify", laps[1:]).send(kind="disqualify", words="No")
    )
    assert warning.startswith("warning: 7 skipped. Lap")
    assert warning.endswith("is already disqualified. And 4 more.")


def test_the_systems_decisions_are_marked_and_can_be_reversed(game, moderator):
    lap = game.score(game.player("Ann"), 30_000)
    action = moderate("disqualify", Lap.objects.get(), "A copy.", SYSTEM, game.now)
    act(game, "ban", game.player())
    log, form = moderator.get(f"{ADMIN}/action/?by=system"), screen(moderator, "lap", lap)
    assert log.context["cl"].result_list == [action]
    for page in (log, form.page):
        assert f'<span class="mark system">{SYSTEM}</span>' in page.text
    form.send(kind="restore", words="Upheld")
    assert game.names() == ["Ann"]
