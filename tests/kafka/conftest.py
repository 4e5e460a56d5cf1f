import pytest

from tests.support.deployment import Deployment
from tests.support.redis_servers import RedisServer


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture
def deployment(tmp_path, apache_kafka, redis_server):
    with Deployment(tmp_path, apache_kafka, redis_server.url, "--settle", 0) as deployment:
        yield deployment
