"""The manual's Markdown, parsed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_INLINE_COMMAND = re.compile(r"(querygram|curl|pip|python3?|pytest|docker|kubectl|helm|\S+-cli) ")
# In running text, `querygram rules list` only names a command.
COMMAND_NAME = re.compile(r"querygram( [a-z]+)+")


class Command(NamedTuple):
    text: str
    # What the page shows it printing. `…` stands for anything.
    output: str = ""


class SettingsFile(NamedTuple):
    """A TOML block that starts with `# querygram.toml`, which the commands after it rely on."""

    text: str


def tokens(page: Path) -> Iterator[Token]:
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield token
        yield from token.children or ()


def spans(page: Path) -> list[str]:
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def blocks(page: Path) -> list[Token]:
    return [token for token in tokens(page) if token.type in ("fence", "code_block")]


def links(page: Path) -> list[str]:
    return [
        str(to) for token in tokens(page) if (to := token.attrGet("href") or token.attrGet("src"))
    ]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    found = list(tokens(page))
    headings = [found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def steps(page: Path) -> Iterator[Command | SettingsFile]:
    """What a reader who follows the page does, in order."""
    for token in tokens(page):
        text = token.content
        if token.type == "code_inline":
            if _INLINE_COMMAND.match(text) and not COMMAND_NAME.fullmatch(text):
                yield Command(text)
        elif token.info == "toml" and text.startswith("# querygram.toml"):
            yield SettingsFile(text)
        elif token.info == "sh":
            yield from _commands(text)
        elif token.info == "console":
            before, *prompts = re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)
            assert not before, f"a console block in {page.name} doesn't start with `$ `"
            for line, _, output in (prompt.partition("\n") for prompt in prompts):
                *first, last = _commands(line)
                yield from (*first, Command(last.text, output))


def commands(page: Path) -> list[Command]:
    return [step for step in steps(page) if isinstance(step, Command)]


def _commands(script: str) -> list[Command]:
    script = re.sub(r"(^|  +)# .*", "", script.replace("\\\n", ""), flags=re.MULTILINE)
    texts = (text.strip().removeprefix(".venv/bin/") for text in re.split(r"\n| && ", script))
    return [Command(text) for text in texts if text]
