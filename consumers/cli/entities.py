"""querygram entities"""

import os
from pathlib import Path
from typing import Literal

import click

from consumers.cli import reporting
from consumers.cli.file_options import encoding_option, file_options
from consumers.cli.options import json_option, with_settings
from consumers.cli.output import note, print_json
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.entities import training
from stream.entities.conll import read_conll
from stream.entities.corpus import lower_cased, sentences_of
from stream.entities.model import load_tagger, save_model
from stream.entities.word_lists import read_word_lists
from stream.reading.input_file import read_text
from stream.reports.frequencies import entity_report
from stream.reports.options import ReportOptions
from stream.reports.tagging import evaluation_reports, search_report, text_report


@click.group()
def entities() -> None:
    """Train and use a tagger of diseases, drugs or whatever else your CoNLL files label."""


@entities.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--tagger", type=click.Choice(["crf", "hmm"]), default="crf", help="Which (crf).")
@click.option("--out", metavar="MODEL", required=True, help="The file to write.")
@click.option(
    "--word-list",
    "word_lists",
    metavar="FILE",
    multiple=True,
    help="Names of one kind, one a line, as a hint to the CRF.",
)
@encoding_option
@json_option
def train(
    files: tuple[str, ...],
    tagger: Literal["crf", "hmm"],
    out: str,
    word_lists: tuple[str, ...],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Learn from CoNLL FILES: a word and its tag on each line, a blank line after a sentence."""
    documents, listed = read_conll(files, encoding), read_word_lists(word_lists, encoding)
    _check_writable(Path(out), [*files, *word_lists])
    model = training.train(documents, tagger, listed, announce=note)
    save_model(model, out)
    sentences = list(sentences_of(documents))
    found = sum(len(sentence.spans) for sentence in sentences)
    if as_json:
        summary = {"sentences": len(sentences), "entities": found, "types": model.types}
        print_json({"model": click.format_filename(out), "tagger": tagger, **summary})
    else:
        learned = f"{found:,} entities ({', '.join(model.types)}) in {len(sentences):,} sentences"
        note(f"Wrote {out}, from {learned}.")


@entities.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True)
@click.option("--lower", is_flag=True, help="Lower-case the text first.")
@click.option("--searches", is_flag=True, help="Cut the text into searches, and tag each alone.")
@encoding_option
@reporting.form_options
def evaluate(
    model: str,
    files: tuple[str, ...],
    lower: bool,
    searches: bool,
    encoding: str | None,
    form: reporting.Form,
) -> None:
    """Score MODEL on CoNLL FILES. An entity is right if both its ends and its type are."""
    tagger, documents = load_tagger(model), read_conll(files, encoding)
    if lower:
        documents = list(map(lower_cased, documents))
    scores = tagger.evaluate_searches(documents) if searches else tagger.evaluate(documents)
    if unknown := sorted(scores.types.keys() - set(tagger.types)):
        note(f"The model wasn't trained on {', '.join(unknown)}.")
    if form == "json":
        print_json(scores)
    else:
        reporting.print_reports(evaluation_reports(scores), form)


@entities.command()
@click.argument("model")
@click.argument("text", nargs=-1)
@click.option("--searches", is_flag=True, help="Tag each line alone, as the worker would.")
@encoding_option
@reporting.form_options
def tag(
    model: str, text: tuple[str, ...], searches: bool, encoding: str | None, form: reporting.Form
) -> None:
    """List the entities in TEXT: the text itself, or the name of a file. Without it, stdin."""
    tagger = load_tagger(model)
    source = " ".join(text) or "-"
    # Unlike Path's, this test takes a text that is too long for a file's name.
    is_file = source == "-" or os.path.isfile(source)  # noqa: PTH113
    if not is_file and len(text) > 1 and all(map(os.path.isfile, text)):
        raise QuerygramError("give one file at a time")
    content = read_text(source, encoding) if is_file else click.format_filename(source)
    reporting.print_report((search_report if searches else text_report)(tagger, content), form)


@entities.command()
@click.argument("files", nargs=-1)
@reporting.limit_option
@reporting.scope_options
@reporting.form_options
@file_options
@with_settings
def new(
    files: tuple[str, ...],
    limit: int,
    segment: str,
    window: str | None,
    form: reporting.Form,
    open_log: reporting.OpenLog,
    settings: Settings,
) -> None:
    """List the entities that were searched for and that --entity-model wasn't trained on.

    They come from log FILES or, without any, from the live store.
    """
    if not settings.entity_model:
        raise QuerygramError("give the model with --entity-model MODEL")
    tagger = load_tagger(settings.entity_model)
    if files:
        settings = reporting.able_to_count("entity", window, settings)
    snapshot = reporting.snapshot_of(
        reporting.index_for(files, open_log, settings), segment, window
    )
    reporting.print_report(entity_report(snapshot, ReportOptions(limit=limit), tagger.knows), form)


def _check_writable(out: Path, inputs: list[str]) -> None:
    """Training can take minutes, so find this out before it."""
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise QuerygramError(f"can't write {out}: --out is a file, in a folder that is writable")
    if out.exists() and any(path != "-" and out.samefile(path) for path in inputs):
        raise QuerygramError(f"--out would overwrite {out}, which the model learns from")
