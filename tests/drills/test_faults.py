"""The short form of the drills. `Drill.run` raises unless the whole promise is kept."""

import pytest

from bench.drills import faults, heats
from bench.drills.record import query
from tests.servers import ON_STACK


@pytest.mark.parametrize(
    "fault", faults.ON_STACK if ON_STACK else faults.EMBEDDED, ids=lambda fault: fault.name
)
def test_no_lap_is_lost_or_misranked(drill, fault):
    before = len(drill.crowd.ledger.laps)
    drill.run(fault)
    assert len(drill.crowd.ledger.laps) > before


def test_no_lap_is_lost_or_misranked_across_midnight(drill):
    drill.run(faults.POSTGRES_RESTARTED if ON_STACK else faults.EMBEDDED[0], across_midnight=True)
    days = query(drill.server, "SELECT DISTINCT round_id FROM lap, board WHERE board.id = board_id")
    assert len(days) >= 2


def test_no_lap_of_a_heat_is_lost_and_the_heat_ends(drill):
    heats.publish_short_track(drill.server)
    heats.run_heat(drill.server, heats.ON_STACK if ON_STACK else heats.EMBEDDED)
    drill.crowd.race()
    drill.settle()
