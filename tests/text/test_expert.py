import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.text import expert_kinds as kinds
from stream.text.tokenizer import Tokenizer, TooDeepError

EXPERT = Tokenizer(syntax="expert")


def of_kind(kind, text):
    return [gram[1:] for gram in EXPERT.grams(text, 3) if gram[0] == kind]


@pytest.mark.parametrize(
    ("text", "words", "fields"),
    [
        ("xolair.prn and zeig.au", "xolair zeig", ["prn", "au"]),
        ("(#5 ) and ( ’TP FTY720’.PRN )", "tp fty720", ["prn"]),
        ("exp *Dementia/di, pa [Diagnosis, Pathology]", "dementia", ["/"]),
        ("(h?emorrhag$2 adj3 wom#n).ti,ab.", "hemorrhag womn", ["ti,ab"]),
        ("stent.ab. or graft.ti. ab .", "stent graft", ["ab", "ti,ab"]),
        ("sensitiv:.mp. [mp=title, abstract]", "sensitiv", ["mp"]),
        ("12. trisomy 21.mp. not 4", "trisomy 21", ["mp"]),
        ("3d and printing", "3d printing", []),
        ("gout.tw.\n1 or 2\nlimit 3 to humans", "gout", ["tw"]),
        ('"Risk and Harm"[Mesh] OR fall* [tiab]', "risk harm fall", ["mesh", "tiab"]),
        ("gout[ti] AND 1990/01/01:2015/02/28[crdt]", "gout", ["ti", "crdt"]),
        ('"near patient" NEAR/3 test*', "near patient test", []),
        ("near infrared or oral NEXT cancer", "near infrared oral cancer", []),
        ('title:(gout || "uric acid"~2)^3 && -body:rat', "gout uric acid rat", ["title", "body"]),
        ("+gout~0.8 year:[2000 TO 2010]", "gout", ["year"]),
        ("TS=(gout OR tophi)", "gout tophi", ["ts"]),
        ("node.js and c++ and covid-19.tw.", "node.js c++ covid-19", ["tw"]),
        ("[11C]raclopride or E. coli", "11c raclopride e coli", []),
    ],
)
def test_only_terms_give_words(text, words, fields):
    assert EXPERT.words(text) == words.split()
    assert of_kind(kinds.FIELD, text) == fields


@pytest.mark.parametrize(
    "text",
    [
        "(#3 ) and (#2 )",
        "00290:00290.ANO",
        "1 or 2 not 3",
        "or/1-3,7",
        "S1 AND S2",
        "A. 1a and (2b or 3)",
        "8 or 18 [triage tools]",
        'limit 4 to yr="2007 -Current"',
        "remove duplicates from 55",
    ],
)
def test_sets_ranges_and_limits_give_no_grams(text):
    assert EXPERT.grams(text, 3) == []


def test_ngrams_run_over_the_terms():
    assert of_kind("2", "xolair.prn and zeig.au") == ["xolair zeig"]


def test_a_strategy_is_counted_with_its_terms():
    text = "(Gout or toph$).tw. and exp Diet/"
    assert of_kind(kinds.OPERATOR, text) == ["or", "and"]
    assert "or tw and" in of_kind(kinds.SEQUENCE, text)
    assert of_kind(kinds.FIELD_TERM, text) == ["tw\tgout", "tw\ttoph", "/\tdiet"]
    assert of_kind(kinds.OPERATOR_TERM, text) == ["or\tgout", "or\ttoph", "and\ttoph", "and\tdiet"]
    assert {"gout\tdiet", "diet\tgout"} <= set(of_kind(kinds.COMBINED, text))
    assert of_kind(kinds.TERM_FORM, text) == ["gout\tgout", "toph\ttoph$", "diet\texp diet/"]


def test_the_innermost_field_wins():
    assert of_kind(kinds.FIELD_TERM, "a1 or ((b1).ti. or c1.au. or d1).ab.") == [
        *("ti\tb1", "au\tc1", "ab\td1")
    ]


def test_grams_grow_in_step_with_the_search():
    def grams(terms):
        return len(EXPERT.grams(" or ".join(f"term{n}.tw." for n in range(terms)), 3))

    assert grams(1000) < 11 * grams(100)


def test_deep_nesting_is_refused():
    assert EXPERT.words("(" * 100 + "gout" + ")" * 100) == ["gout"]
    with pytest.raises(TooDeepError, match="more than 100 deep"):
        EXPERT.grams("(" * 101 + "gout", 3)


PIECES = [*"()[]\"'.,/:*$#?~^-+\n ", " and ", " or ", "exp ", ".tw.", "[tiab]", "gout", "12", "é"]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_any_half_typed_line_is_read(text):
    assert not {"and", "or"} & set(EXPERT.words(text))
    assert all("\n" not in gram and len(gram) > 1 for gram in EXPERT.grams(text, 3))


def test_a_truncated_word_votes_as_a_stem():
    grams = Tokenizer(syntax="expert").grams("Ultrasonogra*.ti. or (p?édiatr$2 and *pain/)", 3)
    assert [gram for gram in grams if gram[0] == "U"] == ["Uultrasonogra", "Upediatr"]
