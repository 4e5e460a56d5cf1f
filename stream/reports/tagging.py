"""A tagger's entities and scores, as reports."""

from stream.entities.model import Tagger
from stream.entities.running_text import split_sentences
from stream.entities.scoring import Evaluation
from stream.reports.report import Cell, Report, rows_of, significant
from stream.text.tokenizer import Tokenizer


def text_report(tagger: Tagger, text: str) -> Report:
    """`start` and `end` are places in the text, in characters."""
    sentences = split_sentences(text)
    found = tagger.tag([[word[0] for word in words] for words in sentences])
    places = [
        (words[first].start(), words[after - 1].end(), entity_type)
        for words, spans in zip(sentences, found, strict=True)
        for first, after, entity_type in spans
    ]
    columns = ["text", "type", "start", "end"]
    table = [(" ".join(text[a:b].split()), entity_type, a, b) for a, b, entity_type in places]
    return Report(title="Entities", columns=columns, rows=rows_of(columns, table))


def search_report(tagger: Tagger, text: str) -> Report:
    tokenizer = Tokenizer()
    table = []
    for number, line in enumerate(text.split("\n"), 1):
        words = tokenizer.words(line)
        for start, end, entity_type in tagger.entities(words):
            table.append((tokenizer.display(" ".join(words[start:end])), entity_type, number))
    columns = ["text", "type", "line"]
    return Report(title="Entities", columns=columns, rows=rows_of(columns, table))


def evaluation_reports(scores: Evaluation) -> dict[str, Report]:
    columns = ["type", "precision", "recall", "f1", "support"]
    table: list[list[Cell]] = [
        [name, *map(significant, (score.precision, score.recall, score.f1)), score.support]
        for name, score in [*scores.types.items(), ("(all)", scores)]
    ]
    matrix_columns = ["type", *(f"as {name}" for name in scores.confusion)]
    matrix: list[list[Cell]] = [[name, *row.values()] for name, row in scores.confusion.items()]
    return {
        "scores": Report(
            title="Entities found",
            columns=columns,
            rows=rows_of(columns, table),
            summary={"token_accuracy": significant(scores.token_accuracy)},
        ),
        "confusion": Report(
            title="Words of each type, by the type that they were given",
            columns=matrix_columns,
            rows=rows_of(matrix_columns, matrix),
        ),
    }
