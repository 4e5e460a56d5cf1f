import pytest

from stream.rules.filter import RuleFilter
from stream.rules.rule import Rule
from stream.text.tokenizer import Tokenizer


def hides(text, *rules, language="en", **options):
    tokenizer = Tokenizer(language)
    rule_filter = RuleFilter(rules, "default", tokenizer, **options)
    return rule_filter.hidden(tokenizer.grams(text, 1)[0][1:])


@pytest.mark.parametrize(
    ("block", "text", "hidden"),
    [
        ("ass", "kick ass now", True),
        ("ass", "kick-ass", True),
        ("ass", "ÁSS's", True),
        ("ass", "a\u200bss", True),
        ("ass", "ａｓｓ", True),
        ("ass", "assay class", False),
        ("Café Noir", "best cafe-noir", True),
        ("cafe noir", "noir cafe", False),
        ("covid-19", "covid 19 test", True),
        ("covid-19", "covid test", False),
        ("c", "c++", False),
        ("天气", "北京天气预报", True),
        ("京天", "北京天气", True),
        ("天气", "天上", False),
        ("날씨", "서울 날씨", True),
        ("?!", "anything", False),
    ],
)
def test_a_block_matches_whole_words_however_they_are_written(block, text, hidden):
    assert hides(text, Rule("block", block), profanity=False) is hidden


def test_a_rule_for_another_segment_does_nothing():
    assert not hides("gout", Rule("block", "gout", "other"))
    assert hides("gout", Rule("block", "gout", "default"))


def test_each_action_has_its_own_effect():
    rules = [Rule("block", "one"), Rule("forget-text", "Two"), Rule("pin", "Café Three")]
    rule_filter = RuleFilter([*rules, Rule("forget-user", "abcd")], "default", Tokenizer())
    words = ["one", "two", "three", "abcd", "porn"]
    assert list(filter(rule_filter.blocked, words)) == ["one", "two"]
    assert list(filter(rule_filter.forgotten, words)) == ["two"]
    assert list(filter(rule_filter.hidden, words)) == ["one", "two", "porn"]
    assert rule_filter.pins == [("cafe three", "Café Three")]


def test_a_block_reaches_every_part_of_a_compound_gram():
    rule_filter = RuleFilter([Rule("block", "gout")], "default", Tokenizer(syntax="expert"))
    assert rule_filter.blocked("diet\tgout")


def test_twenty_thousand_blocks_all_apply():
    rules = [Rule("block", f"brand name{n}") for n in range(20_000)]
    rule_filter = RuleFilter(rules, "default", Tokenizer())
    assert all(rule_filter.blocked(f"buy {rule.text}") for rule in rules)
    assert not rule_filter.blocked("brand name20000")


@pytest.mark.parametrize(
    "text", ["fuck", "free PORN", "shit-faced", "celebrity sex tape", "pics of her nude"]
)
def test_profanity_is_hidden(text):
    assert hides(text)
    assert not hides(text, profanity=False)


@pytest.mark.parametrize(
    "text",
    [
        "breast cancer",
        "anal fissure pictures",
        "sex hormones",
        "sex education videos",
        "fecal transplant",
        "rape crisis center",
        "garden hoe",
        "nude lipstick",
        "moby dick",
        "maine coon",
        "scunthorpe",
        "vitamin a",
        "hit songs",
        "size s m",
    ],
)
def test_clinical_and_everyday_words_are_not_profanity(text):
    assert not hides(text)


def test_an_allowed_phrase_covers_only_its_own_words():
    assert not hides("bitch planet comic", allow=["Bitch Planet"])
    assert hides("bitch", allow=["Bitch Planet"])
    assert hides("bitch planet porn", allow=["Bitch Planet"])


@pytest.mark.parametrize(
    ("language", "profane", "ordinary"),
    [
        ("de", "SCHEISSE", "dick"),
        ("sv", "knulla", "slut"),
        ("es", "cabron", "martillo"),
        ("fr-CA", "merde", "pédale"),
        ("zh", "色情电影", "女性月经"),
        ("ko", "씨발", "유모차"),
    ],
)
def test_only_the_configured_language_applies(language, profane, ordinary):
    assert hides(profane, language=language)
    assert not hides(ordinary, language=language)
    assert not hides(profane, language="xx")
