"""The API client in Node, against a real server. A proxy in front of it can fail on cue."""

import secrets

import httpx
import msgspec
import pytest

from leaderboard.driver.laps import drive
from tests.client.node import run_in_node
from trackgen.track import Track

# `faults` says what befalls each lap that is posted, in turn. `kept` is the client's storage.
SETTING = """
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
const faults = given.faults ?? [], posts = [], retries = [], kept = given.kept ?? {};
const proxy = createServer(async (request, response) => {
    const { method, url, headers: { authorization = "" } } = request;
    const body = method === "POST" ? await buffer(request) : undefined;
    const isLap = url.endsWith("/laps");
    if (isLap) posts.push({ at: performance.now(), ...JSON.parse(body) });
    const fault = isLap ? faults.shift() : url.endsWith("/tickets") && given.ticket_fault;
    if (fault === "cut") return request.socket.destroy();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end("<h1>No</h1>");
    const real = await fetch(given.url + url, { method, body, headers: { authorization } });
    if (fault === "reply lost") return request.socket.destroy();
    response.writeHead(real.status).end(await real.text());
});
await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
const url = given.direct ? given.url : `http://127.0.0.1:${proxy.address().port}`;
const storage = { getItem: (key) => kept[key] ?? null, setItem: (key, text) => kept[key] = text };
let onRetry = (error, waitMs) => retries.push([error.status, error.code, waitMs]);
const client = rally.connect(url, { storage, onRetry: (...told) => onRetry(...told) });
if (!client.player) await client.signUp(given.name);
const attempt = () => client.attempt(given.board);
// The server takes it, and then rejects it. Its ticket is soon old enough.
const stub = (time_ms = 1) => ({ inputs: [[1, 0, 1]], time_ms });
"""
NO_TICKETS = {"status": 404}


@pytest.fixture
def run(tmp_path):
    def against(server, script, **given):
        board = httpx.get(f"{server.url}/api/v1/days/today").json()["boards"][2]
        given |= {"url": server.url, "board": board, "name": f"Node {secrets.token_hex(4)}"}
        return run_in_node(tmp_path, SETTING + script, **given)

    return against


def test_a_lap_outlasts_every_passing_failure_and_ranks_once(run, server):
    track = httpx.get(f"{server.url}/api/v1/tracks/today-race3").content
    lap = drive(msgspec.json.decode(track, type=Track), seed=4001, skill=0.5)
    busy = [{"status": status, "headers": {"Retry-After": "1"}} for status in (429, 503)]
    script = """
    const verdict = await attempt().submit(given.lap);
    const mine = await client.request("GET", `boards/${given.board}/standings/me`);
    answer([verdict, mine, retries, posts.map((post) => post.at), client.unsent]);
    """
    verdict, mine, retries, posted_ms, unsent = run(
        server,
        script,
        lap={"inputs": lap.inputs, "time_ms": lap.time_ms},
        faults=["cut", "reply lost", {"status": 502}, *busy],
        ticket_fault=NO_TICKETS,
    )
    assert (verdict["status"], verdict["time_ms"]) == ("verified", lap.time_ms)
    assert (mine["lap"], mine["rank"]) == (verdict["id"], verdict["rank"])
    assert [status for status, *_ in retries] == [0, 0, 502, 429, 503]
    assert min(posted_ms[4] - posted_ms[3], posted_ms[5] - posted_ms[4]) >= 1000
    assert unsent == 0


def test_a_lap_waits_until_its_ticket_is_old_enough(run, server):
    script = """
    const mine = attempt();
    const verdict = await mine.submit(stub(700));
    answer([await mine.ticket, posts.map((post) => post.ticket), retries, verdict.reason]);
    """
    ticket, sent, retries, reason = run(server, script)
    assert ticket
    assert (sent, retries, reason) == ([ticket], [], "never_finished")


def test_the_next_visit_sends_what_the_last_one_left_and_heeds_a_425(run, server):
    leave = """
    const mine = attempt();
    await mine.ticket;
    mine.submit(stub(4000));
    answer(kept);
    """
    kept = run(server, leave, direct=True)
    resume = "answer([client.unsent, await client.resumed, client.unsent, retries]);"
    before, (outcome,), after, retries = run(server, resume, direct=True, kept=kept)
    assert (before, outcome["value"]["time_ms"], after) == (1, 4000, 0)
    assert [retry[:2] for retry in retries] == [[425, "too_early"]]


def test_two_tabs_that_send_one_lap_both_get_its_verdict(run, server):
    script = """
    let otherTab;
    onRetry = () => { otherTab = rally.connect(url, { storage }).resumed; };
    const mine = await attempt().submit(stub());
    answer([mine.id, (await otherTab)[0].value.id, client.unsent]);
    """
    busy = {"status": 503, "headers": {"Retry-After": "1"}}
    mine, theirs, unsent = run(server, script, faults=[busy])
    assert (mine, unsent) == (theirs, 0)


def test_a_real_rate_limit_is_waited_out_with_the_lap_kept(run, start_server):
    script = """
    onRetry = (error, waitMs) => answer([error.code, error.retryAfterMs, waitMs, client.unsent]);
    for (let n = 1; n < 20; n++) await attempt().submit(stub(n));
    """
    server = start_server(RALLY_RATE_SCALE="0.01")
    code, asked_ms, wait_ms, unsent = run(server, script, direct=True)
    assert (code, unsent) == ("rate_limited", 1)
    assert wait_ms >= asked_ms >= 1000


def test_a_refusal_is_final_and_a_revoked_token_is_forgotten(run, server):
    script = """
    const refusal = (error) => [error instanceof rally.RallyError, error.code, client.unsent];
    const closed = await client.attempt("2024-01-01-race1").submit(stub()).catch(refusal);
    client.player = { ...client.player, token: "revoked" };
    answer([closed, await attempt().submit(stub()).catch(refusal), client.player, retries]);
    """
    assert run(server, script) == [
        [True, "board_closed", 0],
        [True, "unauthenticated", 0],
        None,
        [],
    ]


def test_a_request_that_names_its_player_is_refused_once_another_is_stored(run, server):
    script = """
    const read = (player) => client.request("GET", "players/me", undefined, { player });
    const first = client.player.id, second = (await client.signUp(given.name + 2)).id;
    answer([await read(first).catch((error) => error.code), (await read(second)).id === second]);
    """
    assert run(server, script, direct=True) == ["account_changed", True]


def test_a_proxys_401_does_not_cost_the_player_their_token(run, server):
    script = """
    const status = await attempt().submit(stub()).catch((error) => error.status);
    answer([status, client.player?.name === given.name]);
    """
    assert run(server, script, faults=[{"status": 401}]) == [401, True]


def test_unsent_laps_are_bounded_and_the_fastest_stays(run, server):
    script = """
    const sending = Array.from({ length: 30 }, (_, n) => attempt().submit(stub(n + 1)));
    const first = await Promise.race(sending.map((each) => each.catch((error) => error.code)));
    const unsent = Object.entries(kept).find(([key]) => key.startsWith("rally.unsent"));
    answer([first, JSON.parse(unsent[1]).map((entry) => entry.lap.time_ms)]);
    """
    first, times = run(server, script, faults=["cut"] * 999, ticket_fault=NO_TICKETS)
    assert (first, len(times), times[0]) == ("dropped", 20, 1)


def test_it_works_with_no_storage_and_with_storage_that_is_full(run, server):
    script = """
    const full = { getItem: () => "{damaged", setItem() { throw new Error("quota"); } };
    const statuses = [];
    for (const [n, options] of [undefined, { storage: full }].entries()) {
        const other = rally.connect(` ${given.url}/api/v1/ `, options);
        await other.signUp(given.name + n);
        statuses.push((await other.attempt(given.board).submit(stub())).status);
    }
    answer(statuses);
    """
    assert run(server, script) == ["rejected", "rejected"]
