import pytest

from tests.replay.samples import TRACKS


@pytest.fixture(params=TRACKS)
def track(request):
    return TRACKS[request.param]
