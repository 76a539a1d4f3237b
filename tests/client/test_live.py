"""The live API in Node, against a real server."""

import pytest

pytestmark = pytest.mark.usefixtures("published")

# Every message takes `given.delay_ms` each way, and the time of day is an hour out.
SETTING = """
const trueNow = Date.now, sockets = [], roundTrips = [];
Date.now = () => trueNow() + 3600e3;
globalThis.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address.replace(url.slice(4), given.url.slice(4)));
        sockets.push(this);
        this.addEventListener("message", (event) => setTimeout(() => {
            const { type, t } = JSON.parse(event.data);
            if (type === "pong") roundTrips.push(performance.now() - t);
            this.onmessage?.(event);
        }, given.delay_ms));
    }
    onmessage = null;
    send(text) { setTimeout(() => super.send(text), given.delay_ms); }
};
const until = async (look) => { while (!look()) await new Promise((go) => setTimeout(go, 10)); };
const room = await client.makeRoom({ track: "pocket", vehicle: "kart", laps: 2 });
const me = (live) => live.room?.players.find(({ id }) => id === client.player?.id);
"""


def test_a_delayed_client_with_a_wrong_clock_knows_the_start_and_hears_its_poses(run, server):
    script = """
    const live = client.live(room.board), poses = [];
    live.on("poses", (frame) => poses.push(...frame));
    await until(() => live.status === "online");
    live.start();
    await until(() => live.heat && performance.now() > live.heat.startsAtMs);
    const [heat] = (await client.heats(room.code)).heats;
    const trueStartMs = Date.parse(heat.starts_at) - (trueNow() - performance.now());
    for (let tick = 1; tick <= 6; tick++) live.pose({ tick, x: 1.26, y: 2, heading: -Math.PI / 2 });
    await until(() => poses.length);
    answer({ error: live.heat.startsAtMs - trueStartMs, best: Math.min(...roundTrips), poses });
    """
    found = run(server, SETTING + script, delay_ms=200)
    # No client can tell on which way the load has added to its shortest round trip.
    assert abs(found["error"]) <= 10 + (found["best"] - 400) / 2, found
    (pose,) = found["poses"]
    assert (pose["tick"], pose["x"], round(pose["heading"], 2)) == (1, 1.3, 4.71)


def test_readiness_and_a_heats_lap_outlast_lost_connections(run, server):
    script = """
    const live = client.live(room.code), heats = [], rematches = [];
    live.on("heat", (heat) => heats.push(heat));
    async function reconnect() {
        sockets.at(-1).close();
        await until(() => live.status === "connecting");
        await until(() => live.status === "online");
    }
    live.ready();
    await until(() => me(live)?.ready);
    await reconnect();
    await until(() => me(live).ready);
    live.start();
    await until(() => live.heat);
    await reconnect();
    const verdict = live.heat.attempt.submit(stub());
    const afterReload = client.live(room.code);
    await until(() => afterReload.status === "online");
    await verdict;
    await until(() => live.results.state === "ended");
    live.close();
    afterReload.on("rematch", (code) => rematches.push(code));
    const { code } = await client.rematch(room.code);
    await until(() => rematches.length);
    answer({
        heats: heats.length, ready: me(live).ready, posts: posts.length,
        result: live.results.results[0].status, second: afterReload.heat?.attempt ?? null,
        next: rematches[0] === code,
    });
    """
    assert run(server, SETTING + script, delay_ms=0, faults=["cut", "reply lost"]) == {
        "heats": 1,
        "ready": False,
        "posts": 3,
        "result": "rejected",
        "second": None,
        "next": True,
    }


def test_a_wrong_code_is_final_and_a_revoked_token_leaves_a_visitor(run, server):
    script = """
    const lost = client.live("CCCCCCC"), live = client.live(room.code), codes = [];
    live.on("status", () => live.error && codes.push(live.error.code));
    await until(() => lost.status === "closed" && me(live)?.online);
    const headers = { authorization: `Bearer ${client.player.token}` };
    await fetch(`${given.url}/api/v1/players/me/tokens/current`, { method: "DELETE", headers });
    await until(() => !client.player && live.status === "online" && !live.room.players[0].online);
    answer([lost.error.status, lost.error.code, codes, sockets.length]);
    """
    found = run(server, SETTING + script, delay_ms=0)
    assert found == [404, "not_found", ["unauthenticated"], 3]


def test_an_events_board_leads_to_its_track(run, server):
    script = """
    const event = await client.event("pocket-cup");
    const track = await client.track((await client.board(event.boards[0])).track);
    const { fetch } = globalThis; // Each page of the list has one event.
    globalThis.fetch = ({ url }) => fetch(`${url}${url.includes("?") ? "&" : "?"}limit=1`);
    const slugs = (await client.listEvents()).map(({ slug }) => slug);
    answer([slugs.includes(event.slug), event.title, track.laps, track.vehicle.thrust]);
    """
    assert run(server, script, direct=True) == [True, "Pocket <b>cup</b>", 3, 1500]
