"""OAUTHBEARER, with an OIDC provider's tokens and with those signed for MSK."""

import os
import time

import pytest

from consumers.kafka.tokens import Token, Tokens
from stream.core.errors import UnavailableError
from tests.support.company_kafka import AWS_REGION, AWS_SECRET
from tests.support.deployment import Deployment, wait_for_top
from tests.support.server_process import wait_until
from tests.support.service import by_users

servers = pytest.mark.servers


def test_a_token_is_renewed_when_half_spent_and_used_to_its_end_in_an_outage(monkeypatch):
    answers = [Token("first", 100), None, None, Token("second", 300)]

    def issue():
        if token := answers.pop(0):
            return token
        raise UnavailableError("down")

    def at(now_s):
        monkeypatch.setattr(time, "time", lambda: now_s)
        return tokens.current().value

    tokens = Tokens(issue)
    assert [at(0), at(49), at(51)] == ["first"] * 3
    with pytest.raises(UnavailableError):
        at(101)
    assert at(102) == "second"


@pytest.fixture
def oidc(tmp_path, company_kafka, redis_server, token_provider):
    flags = ["--kafka", company_kafka.addresses["SASL_PLAINTEXT"], "--settle", 0]
    flags += ["--kafka-protocol", "SASL_PLAINTEXT", "--kafka-mechanism", "OAUTHBEARER"]
    flags += ["--kafka-token-url", token_provider.url, "--kafka-token-scope", token_provider.SCOPE]
    flags += ["--kafka-username", token_provider.CLIENT, "--kafka-password", token_provider.SECRET]
    flags += ["--kafka-token-extensions", "logicalCluster=shop"]
    with Deployment(tmp_path, company_kafka, redis_server.url, *flags) as deployment:
        yield deployment


@servers
def test_counting_and_posting_outlast_tokens_and_an_outage_of_their_provider(oidc, token_provider):
    worker, endpoint = oidc.worker(), oidc.endpoint()
    expected = {}
    for query in "sofa", "lamp":
        time.sleep(token_provider.lifetime_s + 1 if expected else 0)
        endpoint.post("/rules", {"action": "block", "text": f"{query} bed"})
        endpoint.post_searches(by_users(query))
        expected[query] = 3
        assert endpoint.top() == expected

    token_provider.stop()
    try:
        time.sleep(token_provider.lifetime_s + 2)
        oidc.send(by_users("rug"))
        wait_until(lambda: "token provider" in worker.log.read_text(), "the warning")
        time.sleep(1)
        assert endpoint.top() == expected, "the broker took a token that has expired"
    finally:
        token_provider.start()
    wait_for_top(endpoint, expected | {"rug": 3})
    endpoint.post_searches(by_users("vase"))

    logs = worker.log.read_text() + endpoint.log.read_text()
    for unwanted in "Traceback", token_provider.SECRET, *token_provider.issued:
        assert unwanted not in logs


@servers
def test_a_wrong_client_secret_gives_one_line_without_it(oidc):
    error = oidc.querygram("worker", "--kafka-password", "hunter2", check=False).stderr
    assert error.count("\n") == 1
    assert "refused our client" in error
    assert "hunter2" not in error


@pytest.fixture
def msk(tmp_path, company_kafka, redis_server, monkeypatch):
    """The signer has nowhere to look for credentials but these variables."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in (
        "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE",
        "AWS_CREDENTIAL_FILE",
        "BOTO_CONFIG",
    ):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", AWS_SECRET)
    flags = ["--kafka", company_kafka.addresses["SASL_SSL"], "--kafka-protocol", "SASL_SSL"]
    flags += ["--kafka-mechanism", "AWS_MSK_IAM", "--kafka-aws-region", AWS_REGION]
    flags += ["--kafka-ca-file", company_kafka.certificates.ca_file, "--settle", 0]
    with Deployment(tmp_path, company_kafka, redis_server.url, *flags) as deployment:
        yield deployment


@servers
def test_both_clients_sign_in_with_a_token_that_aws_credentials_signed(msk):
    msk.worker()
    endpoint = msk.endpoint()
    endpoint.post_searches(by_users("sofa"))
    assert endpoint.top() == {"sofa": 3}


@servers
def test_wrong_aws_credentials_give_one_line_without_them(msk, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    error = msk.querygram("worker", check=False).stderr
    assert error.count("\n") == 1
    assert "uthentication" in error
    assert "hunter2" not in error
