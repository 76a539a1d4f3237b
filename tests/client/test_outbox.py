"""Whose laps the client keeps and sends, and what it reports of them."""

from tests.client.conftest import NO_TICKETS

OUTCOMES = """
const outcomes = () => client.reports.map(({ time_ms, verdict, refusal }) =>
    [time_ms, verdict?.status ?? refusal.code]);
const until = (isDone) => new Promise((done) =>
    client.events.addEventListener("change", () => isDone() && done()));
"""


def test_a_lap_with_no_player_is_kept_at_once_and_sent_once_there_is_one(run, server):
    script = """
    const me = client.player;
    client.player = null;
    const attempts = [attempt(), attempt(), attempt()];
    const sending = [3, 2, 4].map((time_ms, n) => attempts[n].submit(stub(time_ms)));
    const times = client.laps.map(({ lap }) => lap.time_ms);
    const codes = await Promise.all(sending.map((each) => each.catch((error) => error.code)));
    const ticket = await attempts[1].ticket;
    await new Promise(setImmediate);
    client.player = me;
    await until(() => !client.unsent);
    answer([times, codes, posts.at(-1).ticket === ticket, outcomes()]);
    """
    assert run(server, OUTCOMES + script) == [[2], ["unauthenticated"] * 3, True, [[2, "rejected"]]]


def test_a_lap_under_a_revoked_token_waits_for_its_own_player(run, server):
    script = """
    const me = client.player;
    client.player = { ...me, token: "revoked" };
    await attempt().submit(stub()).catch(() => {});
    const told = outcomes();
    await client.signUp(given.name + 2);
    const asAnother = [client.unsent, await rally.connect(url, { storage }).resumed, posts.length];
    client.player = me;
    await until(() => !client.unsent);
    answer([told, asAnother, outcomes(), client.reports[0].verdict.player.id === me.id]);
    """
    assert run(server, OUTCOMES + script) == [
        [[1, "unauthenticated"]],
        [0, [], 1],
        [[1, "rejected"]],
        True,
    ]


def test_a_lap_is_sent_with_its_players_new_token(run, server):
    script = """
    const me = client.player;
    client.player = { ...me, token: "revoked" };
    onRetry = () => { client.player = me; };
    await attempt().submit(stub());
    answer(outcomes());
    """
    assert run(server, OUTCOMES + script, faults=["cut"]) == [[1, "rejected"]]


def test_a_report_is_its_players_and_is_kept_until_it_is_dismissed(run, server):
    script = """
    const me = client.player;
    await client.attempt("2024-01-01-race1").submit(stub()).catch(() => {});
    await client.signUp(given.name + 2);
    const seen = [outcomes()];
    client.player = me;
    seen.push(outcomes());
    const later = rally.connect(url, { storage });
    later.dismiss(later.reports[0]);
    answer([...seen, outcomes()]);
    """
    assert run(server, OUTCOMES + script) == [[], [[1, "board_closed"]], []]


def test_a_full_outbox_reports_a_lap_that_it_drops_for_no_faster_one(run, server):
    script = """
    for (let n = 1; n <= 21; n++) client.attempt(`b${n}`, null).submit(stub(n)).catch(() => {});
    answer([client.unsent, outcomes()]);
    """
    assert run(server, OUTCOMES + script) == [20, [[1, "dropped"]]]


def test_a_room_is_joined_for_its_lap_however_its_id_is_typed(run, server):
    script = """
    const { board } = await client.request("POST", "rooms", { seed: 12345 });
    await client.signUp(given.name + 2);
    const verdict = await client.attempt(` ${board.toUpperCase()}`).submit(stub());
    answer([verdict.board === board, posts.length]);
    """
    assert run(server, script, ticket_fault=NO_TICKETS) == [True, 2]
