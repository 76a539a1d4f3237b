from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from leaderboard import limits
from leaderboard.events.game_file import DailyRules, EventDefinition, read_game_file
from leaderboard.events.mistakes import BadGameFile
from trackgen.spec import Spline, TileLoop
from trackgen.track import Vehicle

BERLIN = ZoneInfo("Europe/Berlin")
CLEAN = """\
[vehicles.buggy]
thrust = 1.2
grip = 1.0

[tracks.quarry]
cells = [[0, 0], [1, 0], [1, 1], [0, 1]]
surfaces = ["dirt", "mud", "ice", "dirt"]
checkpoints = [2]

[tracks.ring]
points = [[300.0, 0.0, 0.0], [0.0, 4.5, 220.0], [-300.0, 0.0, 0.0]]
half_width = 9.0

[events.winter-cup]
title = "Winter cup"
tracks = ["quarry", "circuit-7-hills", "random-dirt"]
vehicle = "buggy"
laps = 3
repeat = "weekly"
copy_checks = false

[daily]
laps = 2
"""
CUP = '[events.cup]\ntracks = ["random-dirt"]\n'


def read(text):
    game = read_game_file(text, BERLIN)
    game.mistakes.raise_any()
    return game.vehicles, game.tracks, game.events, game.daily


def mistakes(text):
    with pytest.raises(BadGameFile) as raised:
        read(text)
    return [str(each) for each in raised.value.mistakes]


def test_a_file_gives_vehicles_tracks_events_and_the_daily_rules():
    vehicles, tracks, events, daily = read(CLEAN)
    assert vehicles == {"buggy": Vehicle(thrust=1200)}
    assert tracks == {
        "quarry": TileLoop(((0, 0), (1, 0), (1, 1), (0, 1)), ("dirt", "mud", "ice", "dirt"), (2,)),
        "ring": Spline(((300, 0, 0), (0, 4.5, 220), (-300, 0, 0)), 9),
    }
    names = ("quarry", "circuit-7-hills", "random-dirt")
    cup = EventDefinition("Winter cup", names, "buggy", 3, repeat="weekly", copy_checks=False)
    assert (events, daily) == ({"winter-cup": cup}, DailyRules(laps=2))


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("[vehicles.buggy]", "\ufeff[ Vehicles . Buggy ]"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "  # a note, with [brackets] and 'a quote\n\t"),
        (".0", ""),
        (" 0.0]", " -0.0]"),
        ("[1, 0]", "[1.0, 0.0,]"),
        ("thrust = 1.2", 'THRUST = " 1.20 "'),
        ("laps = 3", 'laps = "3"'),
        ("half_width", "Half-Width"),
        ("winter-cup", "Winter_Cup"),
        ("winter-cup", '"winter cup"'),
        ('"Winter cup"', "' Winter \u00a0cup '"),
        ('"weekly"', '" Weekly"'),
        ('"mud"', '"MUD"'),
        ('"buggy"', '"Buggy "'),
        ('"buggy"', '"\uff42uggy"'),
        ("circuit-7-hills", "Circuit 007 hills"),
        ('["quarry", "circuit-7-hills", "random-dirt"]', '"quarry, circuit-7-hills, random dirt"'),
        ("false", '"No"'),
        ("false", "0"),
    ],
)
def test_other_ways_to_save_or_type_it_give_the_same(clean, typed):
    assert clean in CLEAN
    assert repr(read(CLEAN.replace(clean, typed))) == repr(read(CLEAN))


@pytest.mark.parametrize(
    "typed",
    [
        "2027-07-31T00:00:00",
        "2027-07-31 00:00",
        "2027-07-31",
        "2027-07-30T22:00:00Z",
        "2027-07-30T17:00:00-05:00",
        '"2027-07-31"',
        '" 2027-7-31  0:00 "',
        '"2027-07-30T22:00:00.000Z"',
        '"2027-07-30 22:00 UTC"',
        '"2027-07-30 23:00 +0100"',
        '"31.07.2027 00:00"',
        '"July 31, 2027 at 12:00 AM"',
    ],
)
def test_a_time_is_in_the_servers_zone_unless_it_has_an_offset(typed):
    assert read(f"{CUP}opens = {typed}")[2]["cup"].opens == datetime(2027, 7, 30, 22, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("lap = 3", 'events.cup.lap: Unknown key. The nearest is "laps".'),
        ("laps = 11", "events.cup.laps: Expected a whole number from 1 to 10, not 11."),
        ("laps = 2.5", "not 2.5."),
        ("laps = true", "not true."),
        ("laps = nan", "not nan."),
        ("laps = -inf", "not -inf."),
        (f"laps = 0x{'f' * 5000}", "not so large a number."),
        ('repeat = "weakly"', 'The nearest is "weekly".'),
        ('repeat = "daily"\nopens = 2027-01-01', "either repeats, or has"),
        ("closes = 2027-01-01\nopens = 2027-01-01", "must close after it opens"),
        ('opens = "01/02/2027"', "could be more than one date"),
        ('opens = "2027-01-02 18:00 EST"', "any time zone as an offset"),
        ('opens = "2027-01-02 18:00 UTC+2"', "any time zone as an offset"),
        ('opens = "2027-01-02 6pm"', "Cannot read the time"),
        ('opens = "2027-01-02 25:00"', "Expected a date"),
        ('opens = "today"', "Expected a date"),
        ("opens = 18:00:00", "Expected a date"),
        ("opens = 9999-12-31T23:59:59-23:00", "in the years 2000 to 2999"),
        ("opens = 2027-03-28T02:30:00", "twice or never. Add an offset"),
        ("opens = 2027-10-31T02:30:00", "twice or never. Add an offset"),
        ("opens = 2027-02-30", "Write a date that exists"),
        ('title = "a\\u0000b"', 'printable characters, not "a\\x00b".'),
        (f'title = "{"a" * 81}"', "1 to 80 printable characters"),
        ("title = Winter cup", "Put text in double quotes."),
        ("title = \u201cCup\u201d", "Replace the left double quotation mark"),
        ("laps\u00a0= 3", "Replace the no-break space"),
        ("```", "belong to Markdown"),
        ("laps = 1,5", "with a digit and a point"),
        ("copy_checks = False", "in lower case"),
        ('copy_checks = "maybe"', "Expected true or false"),
        ("copy_checks = []", "Expected true or false"),
        ('tracks = ["a"]', "only once"),
        ("[events.daily]", "go under [daily]"),
        ("[events.cup-2027-1-4]", "cannot end in a date"),
        ('[events."a/b"]', "is not a name"),
        (f"[events.{'a' * 41}]", "is not a name"),
        ("[events.other]", "events.other.tracks: An event needs tracks"),
        ("[[events.other]]", "a table that starts with [events.other]"),
        ("[tracks]\ncells = []", "a table that starts with [tracks.NAME]"),
        ("[event.other]", 'event: Unknown key. The nearest is "events".'),
        ("[tracks.circuit-5]", "those of generated tracks"),
        ("[tracks.random-ice]", "those of generated tracks"),
        ("[tracks.a-0123456789abcdef]", "16 hexadecimal digits"),
        ("[tracks.a]", "either `cells`"),
        ("[tracks]\na = {cells = [], half_width = 9}", None),
        ("[vehicles]\na = {thrust = 50}", None),
    ],
)
def test_a_mistake_names_its_line_and_its_cause(line, says):
    [mistake] = mistakes(f"{CUP}{line}\n")
    assert mistake.startswith("Line 3" if says else "Line 4"), mistake
    assert (says or ".a.") in mistake


def test_every_mistake_is_reported_in_the_order_of_the_lines():
    text = '''
        events.first = { title = """a "]" =
        [tracks.fake]""", tracks = [
            "random-dirt",  # [
            "circuit-99999999999",
        ] }
        [tracks.'Quarry']
        cells = [
            [0, 0], [1, 0],
            [1, "one"],
        ]
        [vehicles.buggy]
        "trust" = 1.2
        grip = inf
    '''
    assert [each.partition(":")[0] for each in mistakes(text)] == [
        "Line 5, events.first.tracks[1]",
        "Line 10, tracks.quarry.cells[2][1]",
        "Line 13, vehicles.buggy.trust",
        "Line 14, vehicles.buggy.grip",
    ]


def test_two_spellings_of_one_name_or_key_are_refused():
    assert ["given twice" in each for each in mistakes(f"{CUP}Tracks = 'a'\n[events.Cup]")] == [
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"a = {'[' * 100_000}", "nested too deeply"),
        (f"a = {'{a = ' * 100_000}", "nested too deeply"),
        (f"{'a.' * 100_000}a = 1", "nested too deeply"),
        (f"a = {'[' * 300}{']' * 300}", "Line 1, a: Unknown key"),
        (f"a = {'9' * 100_000}", "too many digits"),
        ("#" * (limits.GAME_FILE_BYTES + 1), "larger than 1 MiB"),
        ("".join(f"[events.e{n}]\n" for n in range(2_001)), "may hold 2,000 events"),
        (f"[events.a]\ntracks = [{'1, ' * 11}]", "a list of 1 to 10 track names"),
        (f"[tracks.a]\ncells = [{'[0, 0], ' * 5_000}]", "200 cells, not a list of 5,000"),
        ("[tracks.a]\nsurfaces = 'ice'", "a list of surfaces (one for each cell), not"),
    ],
    ids=lambda text: text[:12],
)
def test_everything_has_a_limit(text, says):
    [mistake] = mistakes(text)
    assert says in mistake


def test_a_file_full_of_mistakes_reports_only_the_first():
    assert len(mistakes("".join(f"key{n} = 1\n" for n in range(5_000)))) == 50
