"""querygram keywords"""

import sys
from pathlib import Path

import click

from consumers.cli import reporting
from consumers.cli.file_options import file_options
from consumers.cli.options import with_settings
from consumers.cli.output import note
from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.input_file import read_text
from stream.reports.keywords import Background, LogBackground, keyword_report, phrase_report
from stream.reports.library import DocumentText, Library, read_folder
from stream.reports.narrowing import query_report, similar_report
from stream.text.tokenizer import Tokenizer


@click.command()
@click.argument("document")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Weigh words against these documents, and find the query that singles DOCUMENT out.",
)
@reporting.log_option
@reporting.limit_option
@reporting.scope_options
@reporting.form_options
@reporting.period_options
@file_options
@with_settings
def keywords(
    document: str,
    folder: Path | None,
    logs: tuple[str, ...],
    limit: int,
    segment: str,
    window: str | None,
    form: reporting.Form,
    open_log: reporting.OpenLog,
    settings: Settings,
) -> None:
    """Find the keywords and phrases of DOCUMENT, a text file; - is stdin.

    They are frequent in it, and rare in the live store, a --log or a --folder.
    """
    if folder and logs:
        raise QuerygramError("give --folder or --log, not both")
    encoding = click.get_current_context().params["encoding"]
    content = read_text(document, encoding)
    limit = limit or sys.maxsize
    background: Background
    if folder:
        reporting.refuse_period("give --log, not --folder")
        tokenizer = Tokenizer(settings.config_over(CountConfig()).language_of(segment))
        text = _with_words(DocumentText(content, tokenizer), document)
        name, background = _library(folder, encoding, tokenizer, document, text)
        further = {
            "query": query_report(name, background, tokenizer),
            "similar": similar_report(name, background, tokenizer, limit),
        }
    else:
        snapshot = reporting.snapshot_of(
            reporting.index_for(logs, open_log, settings), segment, window
        )
        # A document is prose, even where searches are in expert syntax.
        tokenizer = Tokenizer(snapshot.language)
        text = _with_words(DocumentText(content, tokenizer), document)
        background, further = LogBackground(snapshot), {}
        if not background.size:
            note("No word of the log is over the floor, so all weigh alike: try --min-users 1.")
    reports = {
        "keywords": keyword_report(text, background, tokenizer, limit),
        "phrases": phrase_report(text, background, tokenizer, limit),
    }
    reporting.print_reports(reports | further, form)


def _with_words(text: DocumentText, document: str) -> DocumentText:
    if not text.words:
        raise QuerygramError(f"{document} holds no words")
    return text


def _library(
    folder: Path, encoding: str | None, tokenizer: Tokenizer, document: str, text: DocumentText
) -> tuple[str, Library]:
    """The document's name, and a library of the folder with the document, or a copy, in it."""
    paths, skipped = read_folder(folder)
    if skipped:
        note(f"Files in {folder} that aren't text were skipped: {skipped:,}.")
    texts = {
        click.format_filename(path): DocumentText(read_text(str(path), encoding), tokenizer)
        for path in paths
    }
    name = click.format_filename(document)
    copies = [other for other in texts if texts[other].clauses == text.clauses]
    if copies:
        name = min(copies, key=lambda other: Path(other).resolve() != Path(document).resolve())
    return name, Library({**texts, name: text})
