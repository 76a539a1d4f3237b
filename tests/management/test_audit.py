import copy
import gzip
import io
import json

import pytest
from django.core.management import CommandError, call_command

from leaderboard.boards.seals import commitment
from leaderboard.models import Seal
from tests.archive.days import next_day
from tests.fixtures import RACES
from tests.moderation.acting import act

SECRET = "0123456789abcdef" * 2


@pytest.fixture
def day(game, settings):
    """The lines of a sealed day: the head, three laps, two, two, the set's two, and the end."""
    settings.RALLY_SURFACES = True
    Seal.objects.create(event="daily", date="2026-09-07", secret=SECRET)
    players = [game.player(name) for name in ("Ada", "Zoë", "Cy", "Cheat")]
    for seed, player in enumerate(players, 1):
        for race in RACES[: 3 if seed < 3 else 1]:
            report = game.race(player, race, seed)
    next_day(game)
    act(game, "disqualify", report["id"])
    body = game.get("days/2026-09-07/laps.jsonl").getvalue()
    return [json.loads(line) for line in body.splitlines()]


@pytest.fixture
def audit(tmp_path):
    def run(content, *options):
        """The exit code, and what was said."""
        file, out = tmp_path / "day.jsonl", io.StringIO()
        file.write_bytes(content if isinstance(content, bytes) else text_of(content).encode())
        try:
            call_command("audit", str(file), *options, stdout=out)
        except CommandError as error:
            return error.returncode, str(error)
        return 0, out.getvalue()

    return run


def text_of(lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def test_a_corrected_day_is_confirmed_however_it_was_saved(day, audit, django_assert_num_queries):
    with django_assert_num_queries(0):
        code, said = audit(day, "--seal", f" {commitment(SECRET).upper()}")
    assert (code, said.splitlines()[-1][:10]) == (0, "Confirmed:")
    assert "2026-09-07-race1: every lap replays, in order (3)" in said
    assert "2026-09-07-set: every standing adds up (2)" in said
    assert audit(json.loads(json.dumps(day), parse_int=float)) == audit(day)
    for encoding in ("utf-8-sig", "utf-16"):
        assert audit(text_of(day).replace("\n", " \r\n\r\n").encode(encoding)) == audit(day)


def swap_first_two(lines):
    lines[1:3] = lines[2] | {"rank": 1}, lines[1] | {"rank": 2}


def copy_the_winner(lines):
    padded = [*lines[1]["inputs"], [5, 3, 2]]
    lines[2].update(inputs=padded, time_ms=lines[1]["time_ms"], lap="999999")


def leave_out_of_the_set(lines):
    del lines[9]
    lines[0]["boards"][3]["total"] = 1


def test_each_kind_of_tampering_is_named(day, audit):
    first, second = f"lap {day[1]['lap']} ", f"lap {day[2]['lap']} "
    for tamper, *words in [
        (lambda lines: lines[1].update(time_ms=lines[1]["time_ms"] - 1), first, "does not replay"),
        (lambda lines: lines[2].update(inputs=[[60, 0, 1]]), second, "inputs ran out"),
        (lambda lines: lines[2].update(inputs=[[18_000, 0, 1]] * 2), second, "does not count"),
        (swap_first_two, first, "order is wrong"),
        (lambda lines: lines.pop(2), "Rank 2 of 2026-09-07-race1 is missing"),
        (lambda lines: lines[2].update(player=lines[1]["player"]), second, "same player"),
        (copy_the_winner, "lap 999999 ", f"same path as {first.strip()}"),
        (lambda lines: lines[4].update(lap=lines[1]["lap"]), "same id"),
        (lambda lines: lines[8].update(time_ms=1_000), "not the sum"),
        (leave_out_of_the_set, "ranks 1 players, but 2"),
        (lambda lines: lines[0]["boards"][1]["spec"].update(seed="easy"), "race2 is not the"),
        (lambda lines: lines[0]["boards"].pop(0), "boards of 2026-09-07 should be"),
        (lambda lines: lines[0]["seal"].update(secret="other"), "not the file's hash"),
        (lambda lines: lines[0].update(seal=None), "race1 is not the"),
        (lambda lines: lines.append(lines[1]), "after the end mark"),
    ]:
        lines = copy.deepcopy(day)
        tamper(lines)
        code, said = audit(lines)
        assert code == 1, said
        assert all(word in said for word in words), said
    assert "not the published hash" in audit(day, "--seal", commitment("other"))[1]
    assert "no seal" in audit([day[0] | {"seal": None}], "--seal", commitment(SECRET))[1]


def test_a_file_that_is_not_a_whole_day_is_never_confirmed(day, audit):
    whole = text_of(day).encode()
    for content, words in [
        *((day[:count], "cut short") for count in range(len(day))),
        (whole[:-400], "cut short"),
        (gzip.compress(whole, mtime=0), "not text"),
        (b"[" * 100_000, "not of a day's file"),
        (b"x" * 2**21, "longer than any lap"),
        (day[1:], "should be the day's head"),
        ([day[0] | {"format": 2}], "format 2"),
        (whole.replace(b'"mask_set": 1', b'"mask_set": 99'), "mask set 99"),
    ]:
        code, said = audit(content)
        assert (code, words in said) == (2, True), said


def test_a_day_is_audited_from_its_url(server):
    def run(day):
        out = io.StringIO()
        call_command("audit", f"{server.url}/api/v1/days/{day}/laps.jsonl", stdout=out)
        return out.getvalue()

    for _ in range(6):  # More than may run at once, so each must have freed its place.
        assert "Confirmed: the rankings of 2020-02-02" in run("2020-02-02")
    with pytest.raises(CommandError, match=r"409.*not archived yet"):
        run("today")
