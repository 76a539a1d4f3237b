def test_node_follows_boards_without_an_event_source_until_it_is_stopped(server, run):
    script = """
    const boards = [];
    const stop = client.follow([given.board, "today-set"], ({ board, standings }) => {
        boards.push([board, Array.isArray(standings)]);
        stop();
        setTimeout(() => answer([given.board, boards]), 100);
    });
    """
    board, heard = run(server, script, direct=True)
    assert heard == [[board, True]]
