import json
import subprocess
from datetime import timedelta
from pathlib import Path

import msgspec

from tests.trackgen import vectors
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec


def test_the_generators_give_the_published_vectors():
    assert json.loads(vectors.text()) == json.loads(vectors.FILE.read_text())


def test_a_port_of_the_spec_to_javascript_gives_the_same_tracks():
    days = [vectors.DAY + timedelta(days) for days in range(200)]
    specs = [
        *vectors.WHOLE,
        *vectors.DIGESTED,
        *(daily_spec(day, day.day % 3 + 1, surfaces=day.day % 2 == 0) for day in days),
        *(circuit_spec(n * 7_000_003, hills=n % 2 == 0) for n in range(150)),
    ]
    port = ["node", Path(__file__).with_name("port.mjs")]
    output = subprocess.check_output(port, input=msgspec.json.encode(specs))
    for spec, ported in zip(specs, json.loads(output), strict=True):
        track = json.loads(msgspec.json.encode(generate(spec)))
        for field in ("kind", "id", "seed", "rules_version", "mask_set", "course"):
            track.pop(field, None)
        assert ported == track, spec.id
