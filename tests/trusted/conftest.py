from tests.accounts.conftest import studio  # noqa: F401
from tests.admin.conftest import superuser  # noqa: F401
from tests.management.test_audit import audit  # noqa: F401
from tests.pages.conftest import site  # noqa: F401
from tests.webhooks.conftest import listen, subscribe  # noqa: F401
