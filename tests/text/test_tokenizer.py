import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.text.folding import fold
from stream.text.tokenizer import Tokenizer

PLAIN = Tokenizer()
TRICKY = "abC1 +#-.'_,éßİıΣς\u0301\u200b\u200d\u202e\t\n\x00\ud800ｃ＋\u3000北京天气ｶﾞ한ㄱㅏйน้ำمُ½™ﬁ"
seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def test_a_search_votes_once_for_its_text_and_each_ngram():
    grams = PLAIN.grams("New  York, new york!", 3)
    assert grams[0] == "qnew york new york"
    assert sorted(grams[1:]) == [
        *("1new", "1york", "2new york", "2york new", "3new york new", "3york new york")
    ]


@pytest.mark.parametrize("text", ["", " ", "?!...", "+#", "🙂", "\u200b\u0301"])
def test_a_search_without_words_has_no_grams(text):
    assert PLAIN.grams(text, 3) == []
    assert PLAIN.typed(text).query_prefix == ""


@pytest.mark.parametrize(
    "word", ["c++", "c#", "node.js", "covid-19", "5.5mm", "o'neill", "cd4+", "notepad++", "c++11"]
)
def test_signs_inside_a_word_keep_it_whole_while_it_is_typed(word):
    assert PLAIN.words(f"({word}), é") == [word, "e"]
    for end in range(1, len(word) + 1):
        typed = PLAIN.typed(f"learn {word[:end]}")
        assert typed.partial + typed.sign == word[:end]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("heart+failure", "heart failure"),
        ('+heart -"failure".', "heart failure"),
        ("and/or a--b part#", "and or a b part"),
        ("ＣＯＶＩＤ－１９\u3000ｃ＋＋", "covid-19 c++"),
        ("O’Neill Guillain–Barré", "o'neill guillain-barre"),
        ("he\u200bar\u00adt\u202e\x00fail\u200dure", "heart failure"),
        ("Nike™ 1½", "nike 1½"),
        ("北京天气预报", "北京 天气 预报"),
        ("iphone手机", "iphone 手机"),
        ("สภาพอากาศกรุงเทพ", "สภาพ อากาศ กรุงเทพ"),
        ("طبيب، القلب", "طبيب القلب"),
    ],
)
def test_text_splits_into_words(text, words):
    assert PLAIN.words(text) == words.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafe\u0301"),
        ("CAFÉ", "cafe"),
        ("Straße", "STRASSE"),
        ("İSTANBUL", "istanbul"),
        ("Łódź", "lodz"),
        ("Việt", "viet"),
        ("ΟΔΟΣ", "οδός"),
        ("ёлка", "елка"),
        ("مُحَمَّد", "محمد"),
        ("שָׁלוֹם", "שלום"),
        ("ｶﾞｽ", "ガス"),
        ("١٢٣", "123"),
        ("کتاب", "كتاب"),
        ("ایران", "ايران"),
        ("مستشفى", "مستشفي"),
        ("مدرسة", "مدرسه"),
        ("خانۀ", "خانه"),
        ("oʻzbek", "o'zbek"),
        ("ştiinţă", "știință"),
        ("അവൻ", "അവന്\u200d"),
    ],
)
def test_case_and_accents_fold_away(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("one", "other"), [("мой", "мои"), ("ガス", "カス"), ("कुल", "कल"), ("ข้าว", "ขาว")]
)
def test_marks_that_make_another_letter_stay(one, other):
    assert PLAIN.words(one) == [one]
    assert fold(one) != fold(other)


def test_a_written_form_is_cast_only_where_folding_changed_the_gram():
    written = {gram for gram in PLAIN.grams("Café noir", 2) if gram[0] == "w"}
    assert written == {"wqcafe noir\tcafé noir", "w1cafe\tcafé", "w2cafe noir\tcafé noir"}
    for text in ("Paris", "北京天气", "서울 날씨", "Москва"):
        assert not any(gram[0] == "w" for gram in PLAIN.grams(text, 3))


def test_turkish_capital_i_is_written_dotless():
    assert "w1isparta\tısparta" in Tokenizer("tr").grams("ISPARTA", 1)
    assert Tokenizer("tr").grams("İzmir", 1) == ["qizmir", "1izmir"]


@pytest.mark.parametrize("space", [" ", "\u3000"])
def test_a_trailing_space_finishes_the_word(space):
    typed = PLAIN.typed("Red" + space)
    assert (typed.words, typed.partial, typed.query_prefix) == (["red"], "", "red ")


def test_the_head_is_the_text_as_typed():
    typed = PLAIN.typed("Oﬃce, Cafe\u0301\u200b  cr")
    assert [typed.head(n) for n in range(3)] == ["", "Oﬃce, ", "Oﬃce, Cafe\u0301\u200b  "]


@pytest.mark.parametrize("box", ["ㄷ", "다", "달", "닭", "달갸", "달걀 ㄱ", "달걀 고", "달걀 괒"])
def test_a_half_typed_korean_syllable_is_a_prefix(box):
    assert PLAIN.grams("달걀 과자", 1)[0][1:].startswith(PLAIN.typed(box).query_prefix)


def test_every_korean_syllable_is_displayed_as_it_was_written():
    text = "".join(map(chr, range(0xAC00, 0xD7A4)))
    assert PLAIN.display(fold(text)) == text


@pytest.mark.parametrize(
    "text", ["北京 天气预报", "iPhone手机 壳", "東京のラーメン屋", "น้ำตาลทราย"]
)
def test_every_typed_prefix_matches_the_whole_search(text):
    query = PLAIN.grams(text, 1)[0][1:]
    assert all(query.startswith(PLAIN.typed(text[:end]).query_prefix) for end in range(len(text)))


@pytest.mark.parametrize(
    ("head", "rest", "line"),
    [
        ("red", "shoes", "red shoes"),
        ("red ", "shoes", "red shoes"),
        ("c++", "book", "c++ book"),
        ("red,", "blue", "red, blue"),
        ('"', "red", '"red'),
        ("at&", "t", "at&t"),
        ("joss &", "main", "joss & main"),
        ("205/", "55", "205/55"),
        ("5,", "5 mm", "5,5 mm"),
        ("50%", "off", "50% off"),
        ('24"', "screen", '24" screen'),
        ("北京", "天气", "北京天气"),
    ],
)
def test_join_adds_a_space_only_where_one_is_needed(head, rest, line):
    assert PLAIN.join(head, rest) == line


@seeded
@given(st.text(alphabet="abI1 +#-.'_,\t", max_size=20))
def test_the_ascii_path_agrees_with_the_unicode_path(text):
    assert PLAIN.words(text) == PLAIN.words(text + " é")[:-1]
    assert PLAIN.grams(text, 3) == PLAIN.grams(text + " 🙂", 3)


@seeded
@given(st.text(alphabet=st.sampled_from(TRICKY), max_size=20) | st.text(max_size=20))
def test_any_text_gives_printable_grams_and_a_head_that_was_typed(text):
    for tokenizer in (PLAIN, Tokenizer("tr"), Tokenizer(syntax="expert")):
        grams = tokenizer.grams(text, 3)
        assert len(set(grams)) == len(grams)
        assert all(len(gram) > 1 and min(gram.replace("\t", " ")) >= " " for gram in grams)
        "".join(grams).encode()
        typed = tokenizer.typed(text)
        assert text.startswith(typed.head(len(typed.words)))
        assert all(word and " " not in word for word in tokenizer.words(text))


def test_a_pile_of_marks_is_cut_short():
    assert max(map(len, PLAIN.grams("a" + "\u0301\u0316" * 10_000, 1))) < 20
