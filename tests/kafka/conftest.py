import pytest

from tests.support.company_kafka import CompanyKafka
from tests.support.deployment import Deployment
from tests.support.stand_ins import SchemaRegistry, TokenProvider


@pytest.fixture(scope="session")
def token_provider():
    with TokenProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def company_kafka(tmp_path_factory, token_provider):
    with CompanyKafka(tmp_path_factory.mktemp("kafka"), token_provider) as kafka:
        yield kafka


@pytest.fixture
def registry():
    with SchemaRegistry() as registry:
        yield registry


@pytest.fixture
def deployment(tmp_path, apache_kafka, redis_server):
    with Deployment(tmp_path, apache_kafka, redis_server.url, "--settle", 0) as deployment:
        yield deployment
