import pytest

from tests.support.service import by_users, running


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """Two endpoint processes. The tests share it, so each uses words of its own."""
    flags = ("--processes", 2, "--public-segments", "default,fr", "--segment-tokens", "staff=s3")
    with running(tmp_path_factory.mktemp("service"), *flags) as service:
        service.post_searches(
            by_users("heart failure", 5)
            + by_users("heart attack", 3)
            + by_users("heart secret", 2)
            + by_users("coeur battant", segment="fr")
            + by_users("payroll dates", segment="staff")
        )
        yield service
