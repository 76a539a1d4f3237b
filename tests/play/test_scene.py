import msgspec
import pytest

from tests.trackgen.layouts import CURL, HAIRPINS, RING, build
from trackgen.generate import generate
from trackgen.spec import circuit_spec

pytestmark = pytest.mark.embedded

# The largest difference that a ghost makes to any pixel, in the middle of an arm of the crossing.
VISIBILITY = """async (track) => {
    const { openScene } = await import("/static/site/scene/scene.js");
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const scene = await openScene(canvas, track);
    const pixels = (shot, trucks) => {
        scene.draw(shot, trucks);
        return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    };
    return [track.bridge, track.tunnel].map(([first, last]) => {
        const progress = (first + last) / 2 * scene.road.spacing;
        const ghost = { ...scene.road.at(progress), progress, colour: "#f0f", ghost: true };
        const [bare, haunted] = [pixels(ghost, []), pixels(ghost, [ghost])];
        return bare.reduce((most, value, at) => Math.max(most, Math.abs(value - haunted[at])), 0);
    });
}"""


# The colour at the middle of each gate.
GATE_COLOURS = """async (track) => {
    const { openScene } = await import("/static/site/scene/scene.js");
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const scene = await openScene(canvas, track);
    scene.draw(null, []);
    return scene.road.gates.map((gate) => {
        scene.draw({ ...gate, span: 100 }, []);
        const pen = canvas.getContext("2d");
        return [...pen.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data];
    });
}"""


@pytest.mark.parametrize(
    "track",
    [generate(circuit_spec(12345)), generate(circuit_spec(7, hills=True)), build(CURL)],
    ids=["flat", "hills", "a small loop"],
)
def test_a_ghost_shows_on_the_bridge_and_is_hidden_in_the_tunnel(page, server, track):
    page.goto(f"{server.url}/rooms")
    on_the_bridge, in_the_tunnel = page.evaluate(VISIBILITY, msgspec.to_builtins(track))
    assert on_the_bridge > 50
    assert in_the_tunnel < 5


@pytest.mark.parametrize("layout", [HAIRPINS, RING], ids=["extra checkpoints", "no bridge"])
def test_every_checkpoint_of_a_hand_made_track_is_painted(page, server, layout):
    page.goto(f"{server.url}/rooms")
    track = build(layout)
    colours = page.evaluate(GATE_COLOURS, msgspec.to_builtins(track))
    is_yellow = [red > 200 and green > 170 and blue < 80 for red, green, blue, _ in colours]
    assert is_yellow == [False] + [True] * (len(track.gates) - 1)


def test_a_ghost_glides_between_samples_the_short_way_round_and_waits_at_both_ends(page, server):
    page.goto(f"{server.url}/rooms")
    along = [0, 40, 60]
    trace = {"interval_ticks": 4, "ticks": 6, "x": along, "y": along, "progress": along}
    script = """async (trace) => {
        const { ghostAt } = await import("/static/site/scene/ghosts.js");
        const poses = [-9, 2, 5, 99].map((tick) => ghostAt(trace, tick * 1000 / 60));
        return poses.map(({ x, heading }) => [x, heading * 180 / Math.PI].map(Math.round));
    }"""
    poses = page.evaluate(script, trace | {"heading": [350, 10, 30]})
    assert [(x, degrees % 360) for x, degrees in poses] == [(0, 350), (20, 0), (50, 20), (60, 30)]
