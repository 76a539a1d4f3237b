"""`rally apply`, in this process. NOON is on Monday 7 September 2026."""

from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard import limits
from leaderboard.events import applying, operations, track_checks
from leaderboard.events.track_building import examine
from leaderboard.models import Action, Event, PublishedLayout, PublishedVehicle, Round
from tests.fixtures import RACE1
from trackgen.track import Vehicle

RING = "[[0, 0], [1, 0], [2, 0], [2, 1], [1, 1], [0, 1]]"
BUGGY = "[vehicles.buggy]\nthrust = 1.2\n"
PIT = f"[tracks.pit]\ncells = {RING}\n"
CUP = '[events.cup]\ntracks = ["pit", "random-dirt"]\nvehicle = "buggy"\nlaps = 3\n'
WEEKLY = f'{BUGGY}{PIT}{CUP}repeat = "weekly"\n'
PERMANENT = BUGGY + PIT + CUP
MUDDY = f'{PIT}surfaces = ["mud", "mud", "mud", "mud", "mud", "mud"]\n'


@pytest.fixture(autouse=True)
def _build_tracks_in_this_process(monkeypatch):
    """It saves starting Python for each file. test_example.py has the real child process."""
    monkeypatch.setattr(track_checks, "_in_child_process", lambda specs: [*map(examine, specs)])


@pytest.fixture
def apply(game, tmp_path, monkeypatch):
    monkeypatch.setattr("leaderboard.management.commands.apply.migrate", lambda: None)

    def run(text, *options, encoding="utf-8"):
        (path := tmp_path / "game.toml").write_text(text, encoding)
        call_command("apply", path, *options, stdout=(output := StringIO()))
        return output.getvalue()

    return run


@pytest.fixture
def refused(apply):
    def run(text):
        before = published()
        with pytest.raises(CommandError) as raised:
            apply(text)
        assert published() == before
        return [line.strip() for line in str(raised.value).splitlines()[1:]]

    return run


def published():
    tables = (PublishedVehicle, PublishedLayout, Action)
    events = Event.objects.exclude(slug="daily").order_by("slug")
    return [list(rows.values()) for rows in (events, *(table.objects for table in tables))]


def test_a_dry_run_tells_what_applying_does_and_a_second_apply_changes_nothing(game, apply):
    dry = apply(WEEKLY, "--dry-run")
    assert apply("").startswith("The file has no vehicles, tracks or events")
    assert published() == [[], [], [], []]
    assert apply(WEEKLY) == dry.replace("This was a dry run, so nothing changed.", "Applied.")
    assert dry.splitlines()[:-1] == [
        "Vehicle buggy: added.",
        "Track pit: added.",
        "Event cup: added. Its round opens at once.",
        "  Page:   /events/cup",
        "  Boards: event-cup-2026-09-07-race1 event-cup-2026-09-07-race2",
        "  Set:    event-cup-2026-09-07-set",
    ]
    spec = game.board("event-cup-2026-09-07-race1").spec
    assert (spec.vehicle, spec.laps, len(spec.layout.cells)) == (Vehicle(thrust=1200), 3, 6)
    before = published()
    game.wait(hours=1)
    again = apply(WEEKLY.replace("\n", "\r\n"), encoding="utf-16")
    assert "cup: unchanged. Its round is open until 2026-09-14 00:00 UTC." in again
    assert again.endswith("The server already matches the file.\n")
    assert published() == before
    assert list(Action.objects.values_list("kind", "moderator", "reason")) == [
        (
            "game",
            "Command line",
            "Added the vehicle buggy, added the track pit, added the event cup.",
        )
    ]


def test_one_mistake_stops_the_whole_file_and_all_kinds_are_reported_together(refused):
    found = refused(f"""{WEEKLY}
        [tracks.open]
        cells = [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0],
                 [4, 1]]
        [events.other]
        tracks = ["pitt", "open"]
        vehicle = "bugy"
        lapps = 2
    """)
    assert [each.partition(":")[0] for each in found] == [
        "Line 13, tracks.open.cells[5]",
        "Line 15, events.other.tracks[0]",
        "Line 16, events.other.vehicle",
        "Line 17, events.other.lapps",
    ]
    for each, says in zip(found, ("loop is open", '"pit".', '"buggy".', '"laps".'), strict=True):
        assert says in each


def test_a_name_whose_table_is_wrong_is_not_also_called_unknown(refused):
    [mistake] = refused(WEEKLY.replace("cells", "cels"))
    assert mistake.startswith("Line 4, tracks.pit.cels: Unknown key.")


def test_a_failure_while_saving_leaves_nothing(apply, monkeypatch):
    monkeypatch.setattr(applying, "summary", lambda applied: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        apply(WEEKLY)
    assert published() == [[], [], [], []]


@pytest.mark.parametrize("track", ["random-dirt", "random-circuit", "circuit-7"])
def test_a_race_that_could_not_be_finished_in_time_is_refused(apply, refused, track):
    apply(
        f'{BUGGY}[events.cup]\ntracks = ["{track}"]\nvehicle = "buggy"\nlaps = 10\nrepeat = "daily"'
    )
    [mistake] = refused("[vehicles.buggy]\nthrust = 0.5\ndrag = 2")
    assert mistake.startswith(f"Line 1, vehicles.buggy: The track {track} is too long for cup.")


def test_an_edit_applies_from_the_next_round_and_says_when(game, apply, settings):
    settings.RALLY_TIME_ZONE = "Europe/Berlin"
    apply(WEEKLY)
    said = apply(WEEKLY.replace("laps = 3", "laps = 2\ntitle = 'The cup'"))
    assert "cup: changed. The new title shows at once. The open round stays as it is." in said
    assert "from the next round, which opens at 2026-09-14 00:00 CEST." in said
    game.wait(days=7)
    laps = [game.board(f"event-cup-2026-09-{day}-race1").spec.laps for day in ("07", "14")]
    assert laps == [3, 2]


def test_what_a_file_leaves_out_stays_and_can_be_named_or_changed_through_its_track(game, apply):
    apply(WEEKLY)
    sprint = '[events.sprint]\ntracks = ["pit"]\nvehicle = "buggy"\nrepeat = "daily"'
    assert "cup" not in apply(sprint)
    assert game.board("event-sprint-2026-09-07-race1").spec.vehicle == Vehicle(thrust=1200)
    said = apply(MUDDY)
    assert "Event cup: changed. It uses the changed track pit. The open round stays" in said
    game.wait(days=1)
    boards = ("event-cup-race1", "event-sprint-2026-09-07-race1", "event-sprint-2026-09-08-race1")
    assert [game.board(each).spec.layout.surfaces for each in boards] == [(), (), ("mud",) * 6]


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        (CUP.replace("3", "2"), "events.cup.laps"),
        (CUP.replace('"pit", ', ""), "events.cup.tracks"),
        (CUP.replace('vehicle = "buggy"\n', ""), "events.cup.vehicle"),
        (f"{CUP}copy_checks = false", "events.cup.copy_checks"),
        (f"{CUP}repeat = 'daily'", "events.cup.repeat"),
        (f"{CUP}closes = 2030-01-01", "events.cup.closes"),
        (MUDDY, "tracks.pit"),
        (f"{BUGGY}grip = 1.1", "vehicles.buggy"),
    ],
)
def test_an_edit_that_would_change_a_permanent_board_is_refused(apply, refused, edit, key):
    apply(PERMANENT)
    [mistake] = refused(edit)
    assert f", {key}: This would change the permanent board of cup" in mistake
    assert "never opens again" in mistake  # so that nobody ends it just to make the edit


def test_a_permanent_event_takes_edits_that_leave_its_board_alone(game, apply):
    assert "Boards: event-cup-race1 event-cup-race2\n" in apply(PERMANENT)
    renamed = PERMANENT.replace("buggy", "dune-buggy")
    assert "The new title shows at once. It never closes." in apply(f"{renamed}title = 'For ever'")
    operations.end(Event.objects.get(slug="cup"), "root", game.now)
    assert "ended in the admin, so no round will open" in apply(MUDDY + CUP)
    assert Round.objects.filter(event="cup").count() == 1


def test_a_permanent_event_can_change_until_it_opens(game, apply, refused):
    later = f"{PERMANENT}opens = 2026-09-08T18:00:00\n"
    assert "Its round opens at 2026-09-08 18:00 UTC." in apply(later)
    apply(later.replace("laps = 3", "laps = 2"))
    game.wait(days=2)  # It has opened by the clock, although nobody has asked for it.
    with pytest.raises(CommandError, match="permanent board"):
        apply(later)
    assert game.board("event-cup-race1").spec.laps == 2


def test_a_dated_event_says_when_an_edit_reaches_no_round(game, apply):
    dated = f"{PERMANENT}opens = 2026-09-09\ncloses = 2026-09-11\n"
    assert "event-cup-2026-09-09-race1" in apply(dated)
    game.wait(days=3)
    assert "No later round is scheduled" in apply(dated.replace("09-11", "09-12"))
    game.wait(days=3)
    assert "No round will open" in apply(dated)
    again = dated.replace("09-09", "09-20").replace("09-11", "09-21")
    assert "event-cup-2026-09-20-race1" in apply(again)


def test_the_daily_races_vehicle_applies_from_the_next_day(game, apply):
    assert "daily: unchanged" in apply("[daily]")
    said = apply(f'{BUGGY}[daily]\nvehicle = "buggy"\nlaps = 2')
    assert "next round, which opens at 2026-09-08 00:00 UTC.\n  Page:   /\n" in said
    game.wait(days=1)
    specs = [game.board(board).spec for board in (RACE1, "today-race3")]
    assert [(each.vehicle, each.laps) for each in specs] == [(None, 1), (Vehicle(thrust=1200), 2)]


def test_tracks_are_checked_outside_any_transaction_and_an_edit_meanwhile_is_seen(
    apply, monkeypatch
):
    apply(BUGGY + PIT)

    def publish_meanwhile(specs):
        assert not connection.in_atomic_block
        monkeypatch.setattr(track_checks, "_in_child_process", lambda specs: [*map(examine, specs)])
        with ThreadPoolExecutor() as other:
            other.submit(apply, CUP).result()
        return [*map(examine, specs)]

    monkeypatch.setattr(track_checks, "_in_child_process", publish_meanwhile)
    with pytest.raises(CommandError, match="permanent board of cup"):
        apply(MUDDY)


def test_a_round_that_opens_while_tracks_are_checked_keeps_the_old_rules(game, apply, monkeypatch):
    apply(f'{PERMANENT}repeat = "daily"')

    def pass_midnight(specs):
        game.wait(hours=13)
        return [*map(examine, specs)]

    monkeypatch.setattr(track_checks, "_in_child_process", pass_midnight)
    assert "next round, which opens at 2026-09-09 00:00 UTC" in apply(MUDDY)
    assert game.board("event-cup-2026-09-08-race1").spec.layout.surfaces == ()


def test_a_thousand_events_fit_and_are_saved_in_a_few_statements(game, apply):
    text = "".join(f'[events.e{n}]\ntracks = ["circuit-{n}"]\n' for n in range(1_000))
    with CaptureQueriesContext(connection) as queries:
        assert apply(text).count(": added.") == 1_000
    assert sum(each["sql"].startswith('INSERT INTO "event"') for each in queries) < 30
    opened = Round.objects.count()
    assert apply(text + "title = 'The last'").count(": unchanged.") == 999
    assert Round.objects.count() == opened + 1 < 30  # An edit waits for no other event's round.
    assert game.board("event-e999-race1").spec.id == "circuit-999"
    assert Action.objects.first().reason.endswith("the event e19, and made 980 more changes.")


def test_a_file_may_change_only_so_many_races(refused, monkeypatch):
    monkeypatch.setattr(limits, "GAME_RACES", 2)
    assert refused(WEEKLY) == ["It changes more than 2 different races. Apply it in parts."]
