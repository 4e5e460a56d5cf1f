"""A command run in this process, which is quicker than starting one."""

import json

from click.testing import CliRunner

from consumers.cli.main import querygram


def run(*arguments, input=None):
    """Raises the command's QuerygramError."""
    result = CliRunner().invoke(querygram, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def run_json(*arguments, input=None):
    return json.loads(run(*arguments, "--json", input=input).stdout)


def write_log(path, searches):
    path.write_text("".join(f"{json.dumps(search)}\n" for search in searches))
    return path


def cells(report, *columns):
    return [tuple(row[column] for column in columns) for row in report["rows"]]
