"""`querygram trending` says what /trending does."""

import json
import time

from tests.support.service import by_users, running


def test_a_burst_is_listed_by_the_route_and_by_the_command(tmp_path):
    last_week = time.time() - 7 * 86_400
    with running(tmp_path) as service:
        service.post_searches(by_users("sofa", 200, time=last_week))
        assert "Nothing is far more common" in service.querygram("trending").stderr
        service.post_searches(by_users("snow shovel", 20))
        answer = service.get("/trending", explain=1)
        assert [trend["text"] for trend in answer["suggestions"]] == ["snow shovel"]
        assert json.loads(service.querygram("trending", "--json").stdout) == answer
        assert "snow shovel" in service.querygram("trending", "sn").stdout
        assert (
            service.querygram("trending", "--csv")
            .stdout.splitlines()[1]
            .startswith('"snow shovel",20,')
        )
        assert "default" in service.querygram("trending", "--segment", "fr").stderr
