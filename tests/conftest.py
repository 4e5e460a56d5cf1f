import os

import pytest

from consumers.embedded.redis_server import embedded_redis
from stream.index.index import ensure_compiled
from tests.support.apache_kafka import ApacheKafka
from tests.support.redis_servers import BINARIES, RedisCluster, RedisServer
from tests.support.service import settings_in_environment


def pytest_collection_modifyitems(items):
    for mark, needs in ("servers", ".ci/install-servers and "), ("long", ""):
        variable = f"QUERYGRAM_TEST_{mark.upper()}"
        for item in items:
            if item.get_closest_marker(mark) and os.environ.get(variable) != "1":
                item.add_marker(pytest.mark.skip(reason=f"needs {needs}{variable}=1"))


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_the_shell():
    with pytest.MonkeyPatch.context() as patch:
        for name in settings_in_environment():
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def embedded_url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("redis"), durable=False) as url:
        yield url


@pytest.fixture(
    scope="session",
    params=[
        "embedded",
        *(pytest.param(name, marks=pytest.mark.servers) for name in [*BINARIES, "cluster"]),
    ],
)
def any_redis_url(request, tmp_path_factory):
    """Each Redis that querygram supports."""
    if request.param == "embedded":
        yield request.getfixturevalue("embedded_url")
        return
    folder = tmp_path_factory.mktemp("redis")
    is_cluster = request.param == "cluster"
    with RedisCluster(folder) if is_cluster else RedisServer(folder, BINARIES[request.param]) as it:
        yield it.url


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(scope="session")
def apache_kafka(tmp_path_factory):
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), secure=True) as kafka:
        yield kafka


@pytest.fixture(autouse=True, scope="session")
def _compiled():
    """Once, so that no server's start has to wait for it."""
    ensure_compiled()
