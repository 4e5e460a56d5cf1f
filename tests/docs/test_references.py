"""All that the manual names exists: pages, headings, files, commands, options and settings."""

import re
import tomllib

import click
import pytest

from consumers.cli.main import querygram
from consumers.cli.options import settings_from
from stream.core.search import Reason
from tests.docs.manual import COMMAND_NAME, PAGES, ROOT, anchors, blocks, commands, links, spans

CHANGELOG = ROOT / "CHANGELOG.md"
FOLDERS = ("stream", "consumers", "tests", "benchmarks", "deploy", "docs", ".ci")
PATH = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, FOLDERS))})/[\w./-]*\w")
KUBERNETES_NAME = "deploy/querygram-endpoint"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def leads_somewhere(link, start):
    path, _, anchor = link.partition("#")
    target = start.parent / path if path else start
    return target.exists() and (not anchor or anchor in anchors(target))


def every_command(command=querygram, name="querygram"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for own in command.list_commands(context):
            yield from every_command(command.get_command(context, own), f"{name} {own}")


@pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    own = [link for link in links(page) if not link.startswith("https://")]
    assert [link for link in own if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(PAGES[0])}
    assert set(PAGES[1:]) - linked == set()


def test_the_code_and_the_chart_name_only_pages_that_exist():
    files = [ROOT / "docker-compose.yml"]
    files += [file for folder in FOLDERS[:5] for file in (ROOT / folder).rglob("*.*")]
    named = {
        link
        for file in files
        if file.suffix in (".py", ".yml", ".yaml", ".txt") and "node_modules" not in file.parts
        for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", file.read_text(encoding="utf-8"))
    }
    assert named
    assert [link for link in named if not leads_somewhere(link, PAGES[0])] == []


@each_page
def test_named_source_files_exist(page):
    code = "\n".join([*spans(page), *(command.text for command in commands(page))])
    paths = set(PATH.findall(code)) - {KUBERNETES_NAME}
    for module in re.findall(r"python -m ([\w.]+)", code):
        path = module.replace(".", "/")
        paths.add(path if (ROOT / path).is_dir() else f"{path}.py")
    missing = [path for path in paths if not (ROOT / path).exists()]
    # A page may give a file's name alone.
    for name in (span for span in spans(page) if re.fullmatch(r"\w+\.(py|lua)", span)):
        if not any(any((ROOT / folder).rglob(name)) for folder in FOLDERS):
            missing.append(name)
    assert missing == []


@each_page
def test_named_commands_and_options_exist(page):
    known = dict(every_command())
    options = {"--help"}
    for command in known.values():
        options.update(o for p in command.params for o in (*p.opts, *p.secondary_opts))
    named = {span for span in spans(page) if COMMAND_NAME.fullmatch(span)}
    assert named - known.keys() == set()
    if page.name != "performance.md":  # Its options are the benchmarks'.
        assert {span.split()[0] for span in spans(page) if span[:2] == "--"} - options == set()


def test_every_example_of_settings_is_accepted():
    examples = [block.content for page in PAGES for block in blocks(page) if block.info == "toml"]
    assert examples
    for example in examples:
        settings_from(tomllib.loads(example))


def test_every_reason_to_drop_a_search_is_explained():
    assert set(Reason) - set(spans(ROOT / "docs" / "searches.md")) == set()
