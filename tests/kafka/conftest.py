import pytest

from tests.support.deployment import Deployment


@pytest.fixture
def deployment(tmp_path, apache_kafka, redis_server):
    with Deployment(tmp_path, apache_kafka, redis_server.url, "--settle", 0) as deployment:
        yield deployment
