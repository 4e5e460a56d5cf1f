"""The recipes in docs/search-servers.md, from a log to its suggestions."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from confluent_kafka import Producer

from tests.reading.server_lines import filebeat, shop_query, slow_8
from tests.support.service import querygram, running

DOC = Path(__file__).parents[2] / "docs" / "search-servers.md"
SHOP = {"en": "red shoes", "de": "rote straßenschuhe", "fr": "robe d'été"}
SHARDS = 3


def recipe(marked):
    blocks = re.findall(r"```toml\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if marked in block)


def shop_log():
    """Three visitors make each search. Only the last shard has hits, and none for `rde`."""
    searches = [(f"products-{language}-v2", text, 4) for language, text in SHOP.items()]
    searches += [("products-en-v2", "rde shoes", 0), ("orders", "refund for u1", 4)]
    moment = datetime.now(UTC) - timedelta(minutes=10)
    for index, text, hits in searches:
        for visitor in range(3):
            moment += timedelta(seconds=10)
            for phase in ("query", "fetch"):
                for shard in range(SHARDS):
                    line = slow_8(
                        shop_query(text),
                        index=index,
                        shard=shard,
                        shards=SHARDS,
                        hits=hits * (shard == SHARDS - 1),
                        phase=phase,
                        time=moment.isoformat(),
                        opaque_id=f"visitor-{visitor}",
                    )
                    yield filebeat(line)


def test_a_shops_slow_log_file_gives_each_language_its_own_suggestions(tmp_path):
    (tmp_path / "querygram.toml").write_text(recipe("[index_segments]"))
    (tmp_path / "slowlog.json").write_text("\n".join(shop_log()))
    loaded = json.loads(querygram(tmp_path, "load", "--json", "slowlog.json").stdout)
    assert (loaded["counted"], loaded["dropped"]) == (12, {"repeated_line": 60, "not_a_search": 18})
    for language, text in SHOP.items():
        answer = querygram(tmp_path, "suggest", "--json", "--segment", language, "r")
        assert_only(text, json.loads(answer.stdout))


def test_a_shops_shipped_slow_log_gives_each_language_its_own_public_suggestions(tmp_path):
    (tmp_path / "querygram.toml").write_text(recipe("[index_segments]"))
    with running(tmp_path) as service:
        lines = [line.encode() for line in shop_log()]
        produce(service.get("/status")["kafka"], lines, key="slowlog")
        service.wait_until_read(len(lines))
        for language, text in SHOP.items():
            asked = {"q": "r", "segment": language}
            assert_only(text, service.request("GET", "/suggest", params=asked, token=None).json())


def produce(broker, lines, key):
    """As the recipe has Filebeat do: one key, so that a search's lines share a partition."""
    producer = Producer({"bootstrap.servers": broker, "log_level": 0})
    for line in lines:
        producer.produce("searches", line, key)
    assert producer.flush(60) == 0


def assert_only(text, answer):
    counts = {found["text"]: found["count"] for found in answer["suggestions"]}
    assert counts[text] == 3
    assert all(text.startswith(shown) for shown in counts)
