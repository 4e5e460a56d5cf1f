import gzip

import pytest

from stream.core.errors import QuerygramError
from stream.entities.conll import MAX_SENTENCE_WORDS, parse_conll, read_conll
from stream.entities.corpus import Sentence
from stream.entities.word_lists import read_word_lists

TEXT = "Aspirin\tB-Drug\nfor\tO\nheart\tB-Disease\nfailure\tI-Disease\n\nCafé\tO\n"
SENTENCES = [
    Sentence(["Aspirin", "for", "heart", "failure"], [(0, 1, "Drug"), (2, 4, "Disease")]),
    Sentence(["Café"], []),
]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\t", " NN ").encode(),
        TEXT.replace("\n\n", "\n\t\n\n").rstrip().encode(),
        f"# a comment\n{TEXT}".encode(),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    assert read_conll([str(tmp_path / "a")]) == [SENTENCES]


@pytest.mark.parametrize(
    "tags", ["B-X I-X B-X O B-Y", "I-X I-X B-X O I-Y", "B-X E-X S-X O S-Y", "B-X L-X U-X O U-Y"]
)
def test_every_tagging_scheme_gives_the_same_entities(tags):
    [[sentence]] = parse_conll("".join(f"w {tag}\n" for tag in tags.split()), "a")
    assert sentence.spans == [(0, 2, "X"), (2, 3, "X"), (4, 5, "Y")]


def test_a_word_before_a_tab_may_hold_a_space():
    assert parse_conll("New York\tB-City", "a")[0][0].words == ["New York"]


def test_a_type_may_be_named_o():
    assert parse_conll("pain B-O\nscore I-O\nfell O", "a")[0][0].spans == [(0, 2, "O")]


def test_docstart_parts_documents():
    assert parse_conll(f"-DOCSTART- O\n\n{TEXT}\n-DOCSTART- O\n\n{TEXT}", "a") == [SENTENCES] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a O\nb\n", "line 2: expected a word"),
        ("a Disease\n", "line 1: expected a word"),
        ("1 aspirin B-Drug\n2 works O\n", "the word must come first"),
        ("\n\n", "holds no tagged words"),
        ("a O\n" * (MAX_SENTENCE_WORDS + 1), "put a blank line"),
    ],
    ids=["no tag", "no prefix", "numbered", "empty", "endless"],
)
def test_a_bad_file_is_refused_with_the_cause(text, message):
    with pytest.raises(QuerygramError, match=message):
        parse_conll(text, "a")


def test_another_encoding_must_be_named(tmp_path):
    (tmp_path / "a").write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(QuerygramError, match="--encoding"):
        read_conll([str(tmp_path / "a")])
    assert read_conll([str(tmp_path / "a")], "cp1252") == [SENTENCES]


def test_a_word_list_skips_comments_quotes_and_further_columns(tmp_path):
    (tmp_path / "a").write_text('# drugs\naspirin\tD001\n\n"folic acid"\n2,4-D \n')
    assert read_word_lists([str(tmp_path / "a")]) == {"1": ["aspirin", "folic acid", "2,4-D"]}
