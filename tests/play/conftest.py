import re

import pytest

from tests.pages.conftest import site
from tests.play.drivers import driver
from tests.play.seat import SMALL, Seat

__all__ = ["driver", "site"]


@pytest.fixture
def seat(page, server):
    page.set_viewport_size(SMALL)
    return Seat(page, server.url)


def statuses_of(console_errors):
    """Takes the failed requests off the list. One that got no answer has the status 0."""
    failed = [error for error in console_errors if error.startswith("Failed to load resource")]
    console_errors[:] = [error for error in console_errors if error not in failed]
    found = [re.search(r"status of (\d+)", error) for error in failed]
    return sorted(int(each[1]) if each else 0 for each in found)
