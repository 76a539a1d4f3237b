"""Events in the admin. NOON is on Monday 7 September 2026."""

import pytest
from django.utils import timezone

from leaderboard.events.applying import apply_file
from leaderboard.models import Action, Case, Event, Round, ServerKey
from tests.admin.forms import ADMIN, Form, said, screen, ticking
from tests.admin.test_screens import walk
from tests.fixtures import RACE1, refusal
from tests.moderation.test_reports import report
from tests.webassembly.modules import publish

CUP = '[events.cup]\ntitle = "The cup"\ntracks = ["random-dirt", "circuit-7"]\nrepeat = "weekly"\n'
BOARD = "event-cup-2026-09-07-race1"


def apply(text):
    return apply_file(text, "Command line", timezone.now, dry_run=False)


def logged():
    return [line.reason for line in Action.objects.filter(moderator="root").order_by("id")]


def errors(reply):
    return reply.context["adminform"].form.errors


def test_an_event_is_made_once_and_is_what_the_file_would_make(game, superuser):
    form = Form(superuser, f"{ADMIN}/event/add/")
    typed = {"slug": " Cup", "title": "The cup", "tracks": "Random dirt,\r\ncircuit-7\r\n"}
    typed |= {"repeat": "weekly", "copy_checks": "on"}
    assert said(form.send(**typed))[0] == "info: Its round opens at once."
    assert "already sent" in said(form.send(**typed))[0]
    assert not apply(CUP).changed
    assert game.board(BOARD).kind == "race"
    assert logged() == ["Added the event cup."]
    taken = Form(superuser, f"{ADMIN}/event/add/").send(**typed)
    assert errors(taken) == {"slug": ["An event has that name already."]}


@pytest.mark.parametrize(
    ("field", "value", "says"),
    [
        ("slug", "daily", "the daily race's name"),
        ("slug", "a\0b", "Null characters"),
        ("tracks", "random-dirk", 'The nearest is "random-dirt".'),
        ("tracks", "", "An event needs tracks"),
        ("title", "x" * 81, "1 to 80 printable characters"),
        ("opens", "01/02/2027", "more than one date"),
        ("closes", "2026-09-08", "must close after it opens"),
        ("repeat", "daily", "either repeats"),
    ],
)
def test_the_form_has_the_files_checks(superuser, field, value, says):
    typed = {"slug": "cup", "tracks": "random-dirt", "opens": "2026-09-09"} | {field: value}
    found = errors(Form(superuser, f"{ADMIN}/event/add/").send(**typed))
    assert (list(found), says in found[field][0]) == ([field], True)
    assert not Event.objects.filter(slug="cup").exists()


def test_an_event_can_be_given_a_published_ruleset(game, superuser, tmp_path):
    publish(tmp_path)
    typed = {"slug": "karts", "tracks": "canyon"}
    without = Form(superuser, f"{ADMIN}/event/add/").send(**typed)
    assert "needs a `ruleset`" in errors(without)["tracks"][0]
    Form(superuser, f"{ADMIN}/event/add/").send(**typed, ruleset="cart")
    assert game.board("event-karts-race1").spec.ruleset.name == "cart"


def test_an_edit_says_when_it_applies_and_an_old_tab_cannot_undo_a_file(game, superuser):
    apply(CUP)
    old_tab = screen(superuser, "event", "cup")
    apply(CUP.replace("The cup", "A new title"))
    assert "Changed the event cup." in said(old_tab.send(laps=2))[0]
    edited = screen(superuser, "event", "cup").send(laps=2, copy_checks="on")
    assert "from the next round, which opens at 2026-09-14 00:00 UTC" in said(edited)[0]
    cup = Event.objects.get(slug="cup")
    assert (cup.title, cup.laps, game.board(BOARD).spec.laps) == ("A new title", 2, 1)
    assert logged() == ["Changed the event cup."]


@pytest.mark.parametrize("opens", ["2026-09-01T10:00:00", "2026-10-25T02:30:00+01:00"])
def test_saving_a_form_as_it_came_changes_nothing(superuser, settings, opens):
    settings.RALLY_TIME_ZONE = "Europe/Berlin"
    apply(
        f'[events.confirm]\ntracks = ["circuit-7"]\nopens = {opens}\ncloses = 2027-01-01T00:00:30.5'
    )
    saved = screen(superuser, "event", "confirm").send(copy_checks="on")
    assert said(saved) == ["info: Nothing changed."]


def test_a_permanent_board_cannot_be_changed_and_the_daily_race_has_only_its_rules(game, superuser):
    apply('[vehicles.buggy]\ngrip = 0.9\n[events.record]\ntracks = ["circuit-7"]')
    refused = screen(superuser, "event", "record").send(laps=2, copy_checks="on")
    assert "permanent board" in errors(refused)["laps"][0]
    screen(superuser, "event", "daily").send(vehicle="buggy", title="Mine", repeat="weekly")
    daily = Event.objects.get(slug="daily")
    assert (daily.vehicle, daily.title, daily.repeat) == ("buggy", "Daily race", "daily")
    for action in ("end", "hide"):
        assert "Nothing changed" in said(ticking(superuser, "event", action, "daily").send())[0]


def test_an_event_is_ended_once_stays_ended_under_a_file_and_can_be_restarted(game, superuser):
    apply(CUP)
    lap = game.lap(BOARD)
    confirmation = ticking(superuser, "event", "end", "cup")
    assert said(confirmation.send()) == ["success: Ended the event cup."]
    assert "already sent" in said(confirmation.send())[0]
    assert not apply(CUP).changed
    game.wait(days=8)
    game.work("slow")
    assert refusal(game.post(f"boards/{BOARD}/laps", lap, game.player())) == (409, "board_closed")
    assert Round.objects.filter(event="cup").count() == 1
    ticking(superuser, "event", "restart", "cup").send()
    assert game.board("event-cup-race1").name == "event-cup-2026-09-14-race1"
    assert logged() == ["Ended the event cup.", "Restarted the event cup."]


def test_an_event_is_hidden_and_a_file_leaves_it_so(superuser):
    apply(CUP)
    ticking(superuser, "event", "hide", "cup").send()
    assert apply(CUP.replace("The", "A")).events[0].detail.endswith("It is hidden.")
    listed = superuser.get(f"{ADMIN}/event/?state=hidden").context["cl"].result_list
    assert [event.slug for event in listed] == ["cup"]
    ticking(superuser, "event", "unhide", "cup").send()
    assert not Event.objects.get(slug="cup").hidden
    assert logged() == ["Hid the event cup.", "Unhid the event cup."]


def test_a_moderator_cannot_manage_events(moderator):
    apply(CUP)
    for path in ("", "add/", "cup/change/", "confirm/end/?id=cup"):
        assert moderator.post(f"{ADMIN}/event/{path}").status_code == 403


def test_a_tick_makes_a_manage_key_and_no_edit_does(superuser):
    Form(superuser, f"{ADMIN}/serverkey/add/").send(label="Builds", manages="on")
    Form(superuser, f"{ADMIN}/serverkey/add/").send(label="Servers")
    screen(superuser, "serverkey", ServerKey.objects.get(label="Servers").pk).send(manages="on")
    keys = dict(ServerKey.objects.values_list("label", "manages"))
    assert keys == {"Builds": True, "Servers": False}
    assert "was created as a manage key" in logged()[0]


def test_the_lists_find_an_events_laps_and_the_queue_tells_them_from_daily_ones(game, moderator):
    apply(CUP)
    ann, bob = game.player("Ann"), game.player("Bob")
    daily, first, second = (game.score(ann, 40_000, on) for on in (RACE1, BOARD, BOARD[:-1] + "2"))
    game.wait(days=7)
    third = game.score(ann, 40_000, "event-cup-2026-09-14-race2")
    for text, laps in {
        BOARD: [first],
        f"ann {BOARD.upper()}": [first],
        "event-cup-2026-09-07-set": [second, first],
        "event-cup-race2": [third],
        "event: Cup": [third, second, first],
        "https://rally.example/events/cup": [third, second, first],
        "https://rally.example/api/v1/tracks/circuit-7": [third, second],
        f"https://rally.example/play?board={BOARD}": [first],
        "event:nothing": [],
    }.items():
        assert walk(moderator, "lap", q=text) == laps, text
    for lap in (daily, third):
        report(game, f"laps/{lap}", bob)
    cases = [[Case.objects.get(lap=lap).pk] for lap in (daily, third)]
    assert [walk(moderator, "case", of=kind) for kind in ("races", "events")] == cases
    assert walk(moderator, "case", q="event:cup") == cases[1]
    assert moderator.get(f"{ADMIN}/lap/{third}/change/").status_code == 200
