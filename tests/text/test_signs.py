"""Text is shown as it was written, and matched with or without its signs."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.rules.personal import holds_personal_data
from stream.text.keystrokes import is_typed_on
from stream.text.renaming import renamed_grams
from stream.text.tokenizer import Tokenizer
from stream.text.words import close_up

PLAIN = Tokenizer()
AS_WRITTEN = [
    *("bohrer 5,5 mm", "205/55 r16", "1/2 zoll", "5' x 7'", "50% off", "h&m dress", "at&t phone"),
    *("joss & main", '24" monitor', '5"x7" frame', "ac/dc", "16:9 screen", "under $50", "20 €"),
    *("#2 pencil", ".net core", ".22 rifle", "-20°c bag", "n°5", "disney+ card", "10%-20%", "2+1"),
    *("black+decker drill", "salt + pepper", "30×40", "1,000 pieces", "§ 5 bgb", "café & thé"),
    *("ハリー・ポッター", 'צה"ל', "2 $50 cards"),
]
PIECES = [
    *(
        "a",
        "bc",
        "5",
        "70",
        "é",
        "e\u0301",
        "ß",
        "北京",
        "天",
        "한",
        "ㄱ",
        "א",
        "کی",
        "ก",
        "½",
        "I",
    ),
    *" " * 6,
    *"&/%$#+\"',:*.-_°€§×<>;()™\u200d\u0301",
    *("<b>", "</p>", "&amp;", "&nbsp;", "&#xAE;", "amp", "＆"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20)


def shown(text, tokenizer=PLAIN):
    """Each QUERY gram and n-gram of a text, and how it is shown if everyone wrote it so."""
    grams = tokenizer.grams(text, 3)
    forms = [gram[1:].split("\t") for gram in grams if gram[0] == "w"]
    plain = [(g, tokenizer.display(g[1:])) for g in grams if g[0] != "w" and g not in dict(forms)]
    return [*map(tuple, forms), *plain]


def line(text):
    return next(form for gram, form in shown(text) if gram[0] == "q")


@pytest.mark.parametrize("text", AS_WRITTEN)
def test_signs_that_carry_meaning_are_shown(text):
    assert line(text.upper()) == text


# On the way to these two, `20 ` wants another word, and `2+` is a word itself.
@pytest.mark.parametrize("text", [text for text in AS_WRITTEN if text not in ("20 €", "2+1")])
def test_each_keystroke_finds_the_search(text):
    query = PLAIN.grams(text, 1)[0][1:]
    for box in (text, " ".join(PLAIN.words(text))):
        for end in range(len(box) + 1):
            assert query.startswith(PLAIN.typed(box[:end]).query_prefix), box[:end]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"iphone 4" case', "iphone 4 case"),
        ("'route 66'", "route 66"),
        ("red, blue; (green)!", "red blue green"),
        ("heart+failure", "heart failure"),
        ("+heart -failure", "heart failure"),
        ("title:gout*", "title gout"),
        ("joss  &main &", "joss & main"),
        ("sofa / bed...", "sofa bed"),
        ("sh!t a$$", "sh t a"),
        ("iPhone&#xAE; 4", "iphone 4"),
        ("<b>red sofa</b>&nbsp;", "red sofa"),
        ('<em class="hit">so</em>fa<br/>bed', "sofa bed"),
        ("&lt;p&gt;AT&amp;amp;T&lt;/p&gt; Caf&eacute; 24&quot;", 'at&t café 24"'),
        ("vector<int> cut&copy", "vector int cut&copy"),
        ("a<b and c>d", "a b and c d"),
    ],
)
def test_other_signs_and_html_are_left_out(text, expected):
    assert line(text) == expected
    assert PLAIN.words(text) == PLAIN.words(expected)


def test_ngrams_carry_their_signs():
    forms = dict(shown("tyre 205/55 50% off"))
    assert [forms[gram] for gram in ("2205 55", "150", "2tyre 205")] == [
        "205/55",
        "50%",
        "tyre 205",
    ]


def test_a_box_is_read_without_its_html():
    typed = PLAIN.typed("<b>red</b> so")
    assert (typed.words, typed.partial, typed.head(1)) == (["red"], "so", "red ")


def test_html_does_not_hide_personal_data():
    assert holds_personal_data("jane&commat;example.org")
    assert holds_personal_data("jane<b>@</b>example.org")


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(texts, st.sampled_from(["en", "tr"]))
def test_whatever_is_shown_reads_back_to_the_same_words(text, language):
    tokenizer = Tokenizer(language)
    for gram, form in shown(text, tokenizer):
        assert close_up(" ".join(tokenizer.words(form))) == close_up(gram[1:])


def test_a_ligature_of_a_whole_phrase_is_not_spelt_out():
    start = time.process_time()
    assert PLAIN.typed("\ufdfa" * 7_000).partial == "\ufdfa" * 7_000
    assert time.process_time() - start < 0.05


@pytest.mark.parametrize(
    "steps",
    [
        "t と とうk とうきょう 東京",
        "beijing 北京 北京tian'qi 北京天气",
        "ｒ らーめn らーめん ラーメン",
        "beijingtianqi 北京tianqi 北京天气",
        "ㄅㄟˇ 北",
        "か が",
        "iphone iphoneke iphone壳",
    ],
)
def test_an_input_methods_steps_lead_to_each_other(steps):
    boxes = steps.split()
    assert all(map(is_typed_on, boxes, boxes[1:], strict=False))


@pytest.mark.parametrize(
    "pair",
    ["北京 上海", "北京 beijing", "すし らーめん", "ラーメン 東京", "sofa café", "refrigerator 書"],
)
def test_another_search_is_no_step(pair):
    assert not is_typed_on(*pair.split())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("qat t phone", ["qat t phone"]),
        ("w1cafe\tcafé", ["w1cafe\tcafé"]),
        ("1كتاب", ["1كتاب"]),
        ("1کتاب", ["1كتاب", "w1كتاب\tکتاب"]),
        ("zکتاب", ["zكتاب"]),
        ("wqاميرة\tأميرة", ["wqاميره\tأميرة"]),
        ("2oʻzbek ʻohana", ["2o'zbek ohana"]),
        ("1ʻ", []),
    ],
)
def test_a_released_gram_gets_todays_name(old, new):
    assert renamed_grams(old) == new
