"""One suite, two passes: `pytest` runs it embedded, `pytest --stack` on PostgreSQL and Redis.

`--quick` leaves out the tests that need a real server, a browser or a compiler, and samples
fewer circuits.
"""

import os

import pytest
import redis
from django.conf import settings

pytest_plugins = ["tests.servers", "tests.fixtures", "tests.published", "tests.in_process"]

# A test that uses none of these gives the same result in both passes, so it runs in the first.
CONFIGURED_FIXTURES = {"db", "transactional_db", "live_server", "server", "start_server"}
SLOW_FIXTURES = {"live_server", "server", "start_server", "browser"}
MOST_PROCESSES = 8


def pytest_addoption(parser):
    parser.addoption("--stack", action="store_true", help="use throwaway PostgreSQL and Redis")
    parser.addoption("--quick", action="store_true", help="leave out real servers and browsers")


def pytest_configure(config):
    if config.getoption("--stack") != bool(settings.REDIS_URL):
        raise pytest.UsageError("Give --stack on the command line itself.")
    config.addinivalue_line("markers", "slow: needs a compiler, or starts a server or a browser")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """Tests of real servers spend much of their time waiting, so two of them share each core."""
    cores = yield
    files = {argument.partition("::")[0] for argument in config.args}
    is_one_file = len(files) == 1 and files.pop().endswith(".py")
    if is_one_file or config.getoption("capture") == "no":
        return 0  # A file is never split, and workers cannot print to the terminal.
    return min(MOST_PROCESSES, cores if config.getoption("--quick") else 2 * cores)


def is_slow(item):
    return bool(item.get_closest_marker("slow") or SLOW_FIXTURES & {*item.fixturenames})


def belongs_to_this_pass(item):
    if item.config.getoption("--quick") and is_slow(item):
        return False
    if item.get_closest_marker("stack"):
        return bool(settings.REDIS_URL)
    if not settings.REDIS_URL:
        return True
    configured = item.get_closest_marker("django_db") or CONFIGURED_FIXTURES & {*item.fixturenames}
    return bool(configured) and not item.get_closest_marker("embedded")


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not belongs_to_this_pass(item)])
    # Slow tests go first, so that no process is left with a long file after the others finish.
    items[:] = sorted(filter(belongs_to_this_pass, items), key=is_slow, reverse=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    assert not item.funcargs.get("console_errors"), "the page logged errors"
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr}"
    if report.failed and (server := (item.funcargs or {}).get("server")):
        report.sections += [(each.log.name, each.output()[-3000:]) for each in server.services[-3:]]
    return report


@pytest.fixture(autouse=True)
def _empty_redis():
    if settings.REDIS_URL:
        with redis.Redis.from_url(settings.REDIS_URL) as client:
            client.flushall()
