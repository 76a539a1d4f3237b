import pytest

from bench.drills.drill import SETTINGS, drilling
from tests.servers import new_server


@pytest.fixture(scope="module")
def server():
    """Not the shared one: the ledger accounts for every lap on it."""
    with new_server(**SETTINGS) as running:
        yield running


@pytest.fixture(scope="module")
def drill(server):
    with drilling(server) as running:
        yield running
