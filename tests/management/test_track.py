import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime
from io import BytesIO, StringIO
from pathlib import Path

import msgspec
import pytest
import time_machine
from django.core.management import CommandError, call_command
from PIL import Image

from leaderboard.management.arguments import MAX_FILE_BYTES, read_track
from trackgen.art import tiles
from trackgen.dirt import masks
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec

DIRT = generate(daily_spec(date(2026, 9, 7), 2))
CIRCUIT = generate(circuit_spec(7, hills=True))


def printed(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "track.json").write_bytes(content)
        return str(tmp_path / "track.json")

    return save


@pytest.mark.parametrize("text", ["2026-09-07-race2", " 2026/9/7 Race 2 ", "7 Sep 2026 race2"])
def test_an_id_prints_its_track(text):
    assert printed("track", text) == msgspec.json.encode(DIRT).decode() + "\n"


@time_machine.travel(datetime(2026, 9, 6, 20, tzinfo=UTC))
def test_today_and_surfaces_follow_the_settings(settings):
    settings.RALLY_TIME_ZONE, settings.RALLY_SURFACES = "Asia/Tokyo", True
    assert read_track("today-race2") == generate(daily_spec(date(2026, 9, 7), 2, surfaces=True))


@pytest.mark.parametrize("track", [DIRT, CIRCUIT], ids=["dirt", "circuit"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_the_same_track_however_it_was_saved(saved, track, encoding):
    with_floats = json.loads(msgspec.json.encode(track), parse_int=float)
    text = json.dumps(with_floats, indent=1).replace("\n", "\r\n")
    assert read_track(saved(text.encode(encoding))) == track


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nowhere.json", "No file is named 'nowhere.json'"),
        ("Room-CFH34", "is a room.s, not a track.s"),
        ("x" * 5000, "No such track"),
        ("2026-02-30-race1", "is not a date"),
        ("01/02/2026-race1", "more than one date"),
        (f"circuit-{2**30}", "seed is from 0"),
        (".", "Is a directory"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_id_is_explained(text, message):
    with pytest.raises(CommandError, match=message):
        read_track(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a track"),
        (b"[1]", "not a track"),
        (b'{"a":' + b"[" * 100_000, "not a track"),
        (b"\x89PNG\r\n\x1a\n", "not text"),
        ('{"id": "\ud800"}'.encode(errors="surrogatepass"), "not text"),
        (b" " * (MAX_FILE_BYTES + 1), "larger than 4 MB"),
    ],
    ids=["empty", "list", "deep", "binary", "surrogate", "huge"],
)
def test_a_file_that_is_no_track_is_explained(saved, content, message):
    with pytest.raises(CommandError, match=message):
        read_track(saved(content))


@pytest.mark.parametrize(
    ("track", "change", "message"),
    [
        (DIRT, {"rules_version": 99}, "rules version 99"),
        (DIRT, {"rules_version": 2}, "must agree with its `rules_version`"),
        (DIRT, {"laps": 3}, "must agree with its `rules_version`, `laps`"),
        (DIRT, {"course": DIRT.course[:-1]}, "course must"),
        (DIRT, {"bounds": [0, 0, 0, 0]}, "bounds must"),
        (DIRT, {"bounds": [0, 0, 10**9, 10**9]}, "bounds must"),
        (DIRT, {"bounds": [0, 0, 400, 400]}, "within its bounds"),
        (DIRT, {"tiles": []}, "tiles or points"),
        (DIRT, {"grid": []}, "a grid"),
        (DIRT, {"grid": [{"x": 0, "y": 0, "dx": 10**18, "dy": 0}]}, "directions"),
        (DIRT, {"tiles": [{"x": 0, "y": 0, "code": 99, "surface": "ice"}] * 4}, "two links"),
        (DIRT, {"mask_set": 99}, "mask set"),
        (CIRCUIT, {"tangents": []}, "a tangent"),
        (CIRCUIT, {"half_width": "nan"}, "half-width"),
        (CIRCUIT, {"bridge": [5, 9999]}, "bridge and tunnel"),
        (CIRCUIT, {"gates": []}, "gates"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_track_is_explained(saved, track, change, message):
    with pytest.raises(CommandError, match=message):
        read_track(saved(msgspec.json.encode(msgspec.to_builtins(track) | change)))


def test_the_output_name_chooses_the_format(tmp_path):
    call_command("track", "circuit-7", "--output", tmp_path / "map.SVG")
    assert (tmp_path / "map.SVG").read_text() == printed("track", "circuit-7", "--format", "SVG")
    with pytest.raises(CommandError, match="Cannot write"):
        call_command("track", "circuit-7", "--output", tmp_path / "no" / "map.svg")


def test_a_kind_of_picture_that_it_cannot_draw_is_not_filled_with_json(tmp_path):
    with pytest.raises(CommandError, match=r"but no \.jpg"):
        call_command("track", "circuit-1", "-o", str(tmp_path / "track.JPG"))
    assert not any(tmp_path.iterdir())


def test_a_track_piped_in_comes_out_as_a_picture_without_a_database(tmp_path):
    result = subprocess.run(
        [Path(sys.executable).with_name("rally"), "track", "-", "--format", "png"],
        input=msgspec.json.encode(DIRT),
        capture_output=True,
        check=True,
        env=os.environ | {"RALLY_DATA_DIR": str(tmp_path)},
    )
    assert Image.open(BytesIO(result.stdout)).format == "PNG"
    assert not list(tmp_path.iterdir())


@pytest.fixture
def new_art(tmp_path, monkeypatch):
    """A copy of the art as set 2, which has no masks yet."""
    shutil.copytree(tiles.FOLDER / "1", tmp_path / "2")
    monkeypatch.setattr(tiles, "FOLDER", tmp_path)
    monkeypatch.setattr(masks, "FOLDER", tmp_path)
    yield tmp_path / "2"
    masks.stored_masks.cache_clear()


def test_the_committed_masks_pass_the_check():
    assert "match" in printed("masks", "--check")


def test_a_new_set_gets_masks_that_redrawn_art_cannot_overwrite(new_art):
    with pytest.raises(CommandError, match="No such file"):
        printed("masks", "--set", "2", "--check")
    assert "Wrote" in printed("masks", "--set", "2")
    stored = masks.mask_file(2).read_bytes()
    for surface in new_art.iterdir():
        shutil.copy(surface / "5.png", surface / "3.png")
    with pytest.raises(CommandError, match=r"differs from its masks in codes \[3\]"):
        printed("masks", "--set", "2")
    assert masks.mask_file(2).read_bytes() == stored


def test_surfaces_must_share_their_edges(new_art):
    shutil.copy(new_art / "ice" / "5.png", new_art / "ice" / "3.png")
    with pytest.raises(CommandError, match=r"ice and dirt have different edges in codes \[3\]"):
        printed("masks", "--set", "2")
