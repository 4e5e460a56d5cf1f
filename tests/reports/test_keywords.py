import random

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from stream.core.errors import QuerygramError
from stream.reports.keywords import tf_idf
from stream.reports.library import DocumentText, Library
from stream.reports.narrowing import narrow
from stream.text.tokenizer import Tokenizer
from tests.support.commands import cells, run, run_json, write_log
from tests.support.service import by_users

_rng = random.Random(0)
CONTENTS = [" ".join(f"word{_rng.randrange(40)}" for _ in range(20)) for _ in range(200)]
LIBRARY = Library(
    {str(n): DocumentText(content, Tokenizer()) for n, content in enumerate(CONTENTS)}
)


def test_tf_idf_agrees_with_scikit_learn():
    vectorizer = TfidfVectorizer()
    matrix = vectorizer.fit_transform(CONTENTS).toarray()
    for text, row in zip(LIBRARY.texts.values(), matrix, strict=True):
        theirs = {w: row[place] for w, place in vectorizer.vocabulary_.items() if row[place]}
        assert tf_idf(text, LIBRARY, "en") == pytest.approx(theirs)


def test_the_query_narrows_to_its_document_though_every_word_is_common():
    words_of = [set(content.split()) for content in CONTENTS]
    for name in LIBRARY.texts:
        steps = narrow(name, LIBRARY, "en")
        query = set()
        for word, hits in steps:
            query.add(word)
            assert sum(query <= words for words in words_of) == hits
        assert query <= words_of[int(name)]
        assert steps[-1][1] == 1
        assert len(steps) <= 6


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "documents"
    folder.mkdir()
    texts = {
        "a.txt": "Music therapy in dementia. Music therapy and the\nmusic of youth.",
        "b.txt": "Music therapy for a youth.",
        "c.md": "Exercise in dementia.",
        "d.png": "not text",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


def test_a_folder_gives_keywords_phrases_a_query_and_similar_documents(folder):
    reports = run_json("keywords", folder / "a.txt", "--folder", folder)
    assert cells(reports["keywords"], "text", "count", "background")[0] == ("music", 3, 2)
    assert cells(reports["phrases"], "text", "count")[0] == ("music therapy", 2)
    assert cells(reports["query"], "query", "hits") == [("music", 2), ("music dementia", 1)]
    similar = cells(reports["similar"], "document")
    assert similar == [(str(folder / "b.txt"),), (str(folder / "c.md"),)]
    piped = run_json("keywords", "-", "--folder", folder, input=(folder / "a.txt").read_text())
    assert piped == reports


def test_a_document_that_another_contains_is_said_to_have_no_query(folder):
    result = run("keywords", folder / "b.txt", "--folder", folder)
    assert "No query singles it out" in result.stderr
    assert "skipped: 1" in result.stderr


def test_a_word_that_the_log_is_full_of_weighs_less(folder, tmp_path):
    log = write_log(tmp_path / "log", by_users("music", 50))
    words = cells(run_json("keywords", folder / "b.txt", "--log", log)["keywords"], "text")
    assert words == [("therapy",), ("youth",), ("music",)]


@pytest.mark.parametrize(("content", "cause"), [("", "no words"), ("%PDF-1.7", "not plain text")])
def test_a_document_without_text_is_refused(folder, tmp_path, content, cause):
    (tmp_path / "x").write_text(content)
    with pytest.raises(QuerygramError, match=cause):
        run("keywords", tmp_path / "x", "--folder", folder)
