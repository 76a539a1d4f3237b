"""Rally's own settings, pointed at a temporary folder or, with --stack, at throwaway services.

They start here because pytest-django reads settings before any conftest.py. Each of xdist's
workers has its own.
"""

import atexit
import logging
import os
import sys

from scripts.throwaway import Stores, Throwaway, is_setting

if "--stack" in sys.argv:
    os.environ["TEST_ON_STACK"] = "1"  # xdist's workers inherit this, but not the command line.
_home = Stores(durable=False).__enter__() if os.environ.get("TEST_ON_STACK") else Throwaway()
atexit.register(_home.close)
atexit.register(logging.disable)  # The bus would report to a closed stream that Redis has gone.
# For what the processes of one run share. Workers inherit it from the process that starts them.
TEST_RUN_FOLDER = os.environ.setdefault("TEST_RUN_FOLDER", str(_home.folder))

for _name in list(filter(is_setting, os.environ)):
    del os.environ[_name]
os.environ.update({name: value for name, value in _home.env.items() if is_setting(name)})
# Playwright runs an event loop on the test's thread, which Django mistakes for an async view.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from rally import settings as _real  # noqa: E402
from rally.settings import *  # noqa: E402, F403

if not _real.REDIS_URL:
    # A file, as in production: threads see one another's commits, and locks are real.
    _real.DATABASES["default"]["TEST"] = {"NAME": str(_home.folder / "test.sqlite3")}
    _real.DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Spares each test client a scan of all static files.
