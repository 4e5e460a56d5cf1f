"""Follows each page of the manual from top to bottom, in a folder of its own."""

import re
import shutil

import pytest

from tests.docs.manual import PAGES, Command, SettingsFile, blocks, commands, steps
from tests.docs.samples import write_samples
from tests.docs.terminal import REDIS, Terminal, shows

RUN = re.compile(r"(querygram|curl|printf|echo|redis-cli) |python -m benchmarks\.")
SKIPPED = {
    r"python3 -m venv |\. \.venv/bin/activate|pip install ": "installs, as .ci/run has just done",
    r"(\w+=1 )*pytest\b|\.ci/|python -m tests\.": "runs the tests themselves",
    r"python -m benchmarks( |\.solr_quality|\.fit_scorer)": "takes minutes and the whole machine",
    r"docker |kubectl |helm install ": "needs a Docker engine or a Kubernetes cluster",
    r"kafka-acls\.sh ": "needs Kafka's tools; tests/kafka/test_permissions.py grants the same",
}
NOT_SHELL = {"text", "json", "toml", "yaml", "ini", "html", "js", "jsx", "http", "python"}
# What a page takes for granted.
BEFORE = {"runbook.md": [Command("querygram load --shift searches.csv")]}


def is_skipped(command):
    return any(re.match(rule, command.text) for rule in SKIPPED)


def is_run(command):
    return bool(RUN.match(command.text)) and not is_skipped(command)


def steps_to_take(page):
    return [step for step in steps(page) if isinstance(step, SettingsFile) or is_run(step)]


def case(page):
    needs_redis = any(REDIS in step.text for step in steps_to_take(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.servers] * needs_redis)


@pytest.mark.parametrize("page", [case(page) for page in PAGES if steps_to_take(page)])
def test_a_pages_commands_succeed_and_print_what_it_shows(page, tmp_path):
    todo = BEFORE.get(page.name, []) + steps_to_take(page)
    if not shutil.which("curl") and any(step.text.startswith("curl ") for step in todo):
        pytest.skip("needs curl")
    write_samples(tmp_path)
    with Terminal(tmp_path) as terminal:
        for step in todo:
            if isinstance(step, SettingsFile):
                terminal.write_settings(step.text)
            else:
                terminal.run(step)


def test_every_command_is_run_or_is_skipped_by_a_rule():
    every = [command for page in PAGES for command in commands(page)]
    assert [c.text for c in every if not is_run(c) and not is_skipped(c)] == []


def test_every_rule_for_skipping_is_needed():
    texts = [command.text for page in PAGES for command in commands(page)]
    assert [rule for rule in SKIPPED if not any(re.match(rule, text) for text in texts)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_names_its_language_so_that_no_command_is_missed(page):
    assert [b.content for b in blocks(page) if b.info not in {"sh", "console", *NOT_SHELL}] == []


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (Command("echo one | grep two"), "failed"),
        (Command("echo one", output="two"), "printed"),
        (Command("echo http://127.0.0.1:1/"), "no test server"),
        (Command("echo --kafka elsewhere"), "no test server"),
    ],
)
def test_a_wrong_command_is_caught(command, complaint, tmp_path):
    with Terminal(tmp_path) as terminal, pytest.raises(AssertionError, match=complaint):
        terminal.run(command)


def test_only_an_ellipsis_excuses_output_that_a_page_leaves_out():
    assert shows("a  … c\n", "a b\nc")
    assert not shows("a b", "a b c")
