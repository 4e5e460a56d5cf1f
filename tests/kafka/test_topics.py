import pytest

from consumers.cli.options import settings_from
from stream.core.errors import QuerygramError
from tests.support.deployment import wait_for_top
from tests.support.service import by_users, produce, running


def test_the_development_broker_takes_several_topics(tmp_path):
    with running(tmp_path, "--topic", "web,app") as service:
        broker = service.get("/status")["kafka"]
        produce(broker, by_users("sofa", 3), "web")
        produce(broker, by_users("sofa", 5), "app")
        service.wait_until_read(8)
        wait_for_top(service, {"sofa": 5})


@pytest.mark.parametrize("topics", ["a,,b", "a b", "a,^b.*", "é", ".."])
def test_a_wrong_topic_is_named_in_plain_words(topics):
    with pytest.raises(QuerygramError, match="isn't a topic's name"):
        settings_from({"topic": topics})
