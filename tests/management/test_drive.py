import io
import json

import msgspec
import pytest
from django.core.management import CommandError, call_command

from tests.replay.samples import DIRT, TRACKS, verdict


def drive(*arguments):
    out = io.StringIO()
    call_command("drive", *arguments, stdout=out)
    return out.getvalue().splitlines()


@pytest.mark.parametrize("name", ["dirt", "hilly"])
def test_each_line_is_a_different_lap_that_counts(name):
    laps = list(map(json.loads, drive(TRACKS[name].id, "--count", "3")))
    assert [list(lap) for lap in laps] == [["inputs", "time_ms"]] * 3
    found = [verdict(TRACKS[name], lap["inputs"], lap["time_ms"]) for lap in laps]
    assert [each.reason for each in found] == [None] * 3
    assert len({each.path_hash for each in found}) == 3


def test_the_seed_is_random_unless_given():
    assert drive(DIRT.id) != drive(DIRT.id)
    assert drive(DIRT.id, "--seed", "0") == drive(DIRT.id, "--seed", "0")


def test_neighbouring_seeds_share_no_lap():
    laps = [lap for seed in "12" for lap in drive(DIRT.id, "--seed", seed, "--count", "5")]
    assert len(set(laps)) == 10


def test_more_skill_is_faster():
    slow, fast = (json.loads(drive(DIRT.id, "--skill", skill)[0])["time_ms"] for skill in "01")
    assert fast < slow - 5000


@pytest.mark.parametrize("option", ["--skill=1.5", "--skill=nan", "--count=0"])
def test_an_option_out_of_range_is_named(option):
    with pytest.raises(CommandError, match=option.partition("=")[0]):
        drive(DIRT.id, option)


def test_a_track_file_that_cannot_be_driven_gets_a_message(tmp_path):
    file = tmp_path / "track.json"
    file.write_bytes(msgspec.json.encode(msgspec.structs.replace(DIRT, tiles=DIRT.tiles[::-1])))
    with pytest.raises(CommandError, match="cannot find its way"):
        drive(str(file))
