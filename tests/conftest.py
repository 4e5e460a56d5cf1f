import os

import pytest


def pytest_collection_modifyitems(items):
    if os.environ.get("QUERYGRAM_TEST_SERVERS") != "1":
        skip = pytest.mark.skip(reason="needs .ci/install-servers and QUERYGRAM_TEST_SERVERS=1")
        for item in items:
            if item.get_closest_marker("servers"):
                item.add_marker(skip)


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_the_shell():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("QUERYGRAM_") and not name.startswith("QUERYGRAM_TEST_"):
                patch.delenv(name)
        yield
