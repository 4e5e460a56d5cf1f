"""querygram block, unblock, pin, unpin, forget and rules"""

from typing import BinaryIO

import click

from consumers import rules as operations
from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import note, print_json, print_table, progress
from consumers.cli.stores import on_store
from consumers.rules import Added
from stream.core.settings import Settings
from stream.rules.rule import Action, Rule
from stream.store.store import Store

_IN_SEGMENT = segment_option("Only in this segment.")


def _rule_command(name: str, action: Action, about: str) -> click.Command:
    @click.command(name, help=about)
    @click.argument("text", nargs=-1, required=True)
    @_IN_SEGMENT
    @json_option
    @with_settings
    def command(
        text: tuple[str, ...], segment: str | None, as_json: bool, settings: Settings
    ) -> None:
        rule = Rule(action, " ".join(text), segment)
        if name == action:
            _add(settings, [rule], as_json)
        else:
            _remove(settings, [rule], as_json)

    return command


block = _rule_command("block", "block", "Hide all that holds the whole word or phrase TEXT.")
unblock = _rule_command("unblock", "block", "Show TEXT again, with its count.")
pin = _rule_command("pin", "pin", "Suggest TEXT first, whenever what is typed starts it.")
unpin = _rule_command("unpin", "pin", "Rank TEXT by its count again.")


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--user", metavar="ID", help="Forget this user.")
@click.option("--text", help="Forget every search that holds this word or phrase.")
@_IN_SEGMENT
@json_option
@with_settings
def forget(
    words: tuple[str, ...],
    user: str | None,
    text: str | None,
    segment: str | None,
    as_json: bool,
    settings: Settings,
) -> None:
    """Remove the votes of a user, or for a TEXT, and never count them again."""
    text = text or " ".join(words)
    if user is not None and not text and segment is None:
        _add(settings, [], as_json, forgotten_user=user)
    elif text and user is None:
        _add(settings, [Rule("forget-text", text, segment)], as_json)
    else:
        raise click.UsageError("give either --user ID (for every segment) or a text")


@click.group(invoke_without_command=True)
@click.pass_context
def rules(context: click.Context) -> None:
    """List, export, import or remove rules."""
    if not context.invoked_subcommand:
        list_rules.main([], standalone_mode=False)


@rules.command("list")
@json_option
@with_settings
def list_rules(as_json: bool, settings: Settings) -> None:
    """List the rules."""
    listed = on_store(settings, operations.listed_with_progress)
    if as_json:
        print_json(listed)
    else:
        removal = {None: None, True: "finished", False: "not finished"}
        rows = [(r.action, r.text, r.segment, removal[r.finished]) for r in listed.rules]
        print_table(["action", "text", "segment", "removal"], rows)


@rules.command("export")
@with_settings
def export_rules(settings: Settings) -> None:
    """Print the rules as JSON, for `rules import`."""
    print_json(on_store(settings, _listed))


@rules.command("import")
@click.argument("file", type=click.File("rb"))
@json_option
@with_settings
def import_rules(file: BinaryIO, as_json: bool, settings: Settings) -> None:
    """Add the rules that FILE holds, as `rules export` wrote them."""
    _add(settings, operations.parse_rules(file.read()), as_json)


@rules.command("remove")
@click.argument("file", type=click.File("rb"))
@json_option
@with_settings
def remove_rules(file: BinaryIO, as_json: bool, settings: Settings) -> None:
    """Remove the rules that FILE holds. Forgotten votes come back only by `rebuild`."""
    _remove(settings, operations.parse_rules(file.read()), as_json)


async def _listed(store: Store) -> operations.RuleList:
    return operations.listed(store)


def _add(
    settings: Settings, given: list[Rule], as_json: bool, forgotten_user: str | None = None
) -> None:
    async def add(store: Store) -> Added:
        if forgotten_user is not None:
            given.append(await operations.rule_to_forget(store, settings, forgotten_user))
        with progress() as bar:
            task = bar.add_task("Removing votes", total=1, visible=False)
            return await operations.add_rules(
                store, given, lambda share: bar.update(task, completed=share, visible=True)
            )

    result = on_store(settings, add, create=True)
    if as_json:
        print_json(result)
        return
    scan = "" if result.removed is None else f" Removed {result.removed:,} votes."
    click.echo(f"Added {_rules(result.added)}.{scan}")
    if result.note:
        note(f"Note: {result.note}.")


def _remove(settings: Settings, given: list[Rule], as_json: bool) -> None:
    on_store(settings, lambda store: operations.remove_rules(store, given))
    if as_json:
        print_json({"removed": len(given)})
    else:
        click.echo(f"Removed {_rules(len(given))}.")


def _rules(number: int) -> str:
    return "1 rule" if number == 1 else f"{number:,} rules"
