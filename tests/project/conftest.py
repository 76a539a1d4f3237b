import pytest

from scripts.throwaway import Embedded


@pytest.fixture
def unstarted():
    """A folder in which to run `rally` commands with no settings and no server."""
    place = Embedded()
    yield place
    place.close()
