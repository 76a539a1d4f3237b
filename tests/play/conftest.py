import pytest
from playwright.sync_api import expect

from tests.pages.conftest import site
from tests.play.seat import SMALL, Seat

__all__ = ["site"]


@pytest.fixture
def seat(page, server):
    expect.set_options(timeout=30_000)
    page.set_viewport_size(SMALL)
    return Seat(page, server.url)
