"""Reads the settings: a flag wins over a variable, and a variable over querygram.toml."""

import difflib
import functools
import re
import socket
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from stream.core.count_config import CountConfig, parse_duration_s
from stream.core.errors import QuerygramError
from stream.core.search import MAX_SEGMENT_CHARS
from stream.core.settings import Settings

Command = Callable[..., Any]

_DEFAULT_FILE = "querygram.toml"
_FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
_LISTS = ("allow", "public_segments")
_TABLES = ("segments", "segment_tokens", "index_segments", "kafka_token_extensions")
_JOINED = ("kafka", "topic", "windows", "schema_registry")
_DURATIONS = ("settle", "stale_for", "kafka_session_timeout")
_TOPIC = re.compile(r"(?!\.\.?$)[\w.-]{1,200}", re.ASCII)
_SWITCHES = {"on": True, "yes": True, "off": False, "no": False}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_settings(command: Command) -> Command:
    """Passes `settings`."""

    @functools.wraps(command)
    def with_loaded(*args: Any, config: str | None, **given: Any) -> Any:
        flags = {name: given.pop(f"setting_{name}") for name in _FIELDS}
        values = {**_read_file(config), **{k: v for k, v in flags.items() if v is not None}}
        return command(*args, **given, settings=settings_from(values))

    decorated: Command = with_loaded
    for name in _FIELDS:
        variable = f"QUERYGRAM_{name.upper()}"
        decorated = click.option(flag_of(name), f"setting_{name}", envvar=variable, hidden=True)(
            decorated
        )
    return click.option(
        "--config",
        metavar="FILE",
        envvar="QUERYGRAM_CONFIG",
        help=f"A file of settings ({_DEFAULT_FILE}). Each is also a flag, such as --data-dir, "
        "--redis-url, --kafka, --port, --windows or --min-users: see `querygram settings`.",
    )(decorated)


def checked_segment(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is not None and not (0 < len(name) <= MAX_SEGMENT_CHARS and name.isprintable()):
        raise QuerygramError(f"a segment's name is 1 to {MAX_SEGMENT_CHARS} printable characters")
    return name


def segment_option(about: str, default: str | None = None) -> Callable[[Command], Command]:
    return click.option(
        "--segment", metavar="NAME", default=default, callback=checked_segment, help=about
    )


def settings_from(values: dict[str, Any]) -> Settings:
    for name in values.keys() - _FIELDS.keys():
        close = difflib.get_close_matches(name, _FIELDS, n=1)
        advice = f"did you mean {close[0]}?" if close else "see `querygram settings`"
        raise QuerygramError(f"there is no setting {name!r}: {advice}")
    try:
        typed = {name: _typed(name, value) for name, value in values.items()}
        settings = msgspec.convert(typed, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).rpartition(" - at `$.")
        name = re.split(r"\W", place)[0]
        choices = re.search(r"Literal\[(.*?)\]", str(_FIELDS[name].type))
        advice = f"; it is one of {choices[1]}" if choices else ""
        raise QuerygramError(f"the setting {name} is wrong: {problem}{advice}") from None
    settings.config_over(CountConfig())
    for topic in settings.topics:
        if not _TOPIC.fullmatch(topic):
            raise QuerygramError(
                f"the setting topic is wrong: {topic[:200]!r} isn't a topic's name, which is up to "
                "200 ASCII letters, digits, dots, hyphens and underscores"
            )
    # "::" is every address, also on a kernel that has no IPv6.
    if settings.host == "::" and not socket.has_dualstack_ipv6():
        settings = msgspec.structs.replace(settings, host="0.0.0.0")
    if "@" in (settings.kafka_token_url or ""):
        raise QuerygramError("kafka_token_url takes no login: see kafka_username")
    if settings.format in ("avro", "protobuf"):
        if not settings.schema_registry:
            raise QuerygramError(f"the format {settings.format} needs schema_registry, its URL")
        # Each message's schema says which it is, and all that is read after that is JSON.
        return msgspec.structs.replace(settings, format="auto")
    return settings


def _typed(name: str, value: Any) -> Any:
    """Flags and variables are text, and people write some things in TOML in two ways."""
    if name in _JOINED and isinstance(value, list):
        return ",".join(map(str, value))
    if name.endswith("_field") and isinstance(value, int):
        return str(value)
    if not isinstance(value, str):
        return value
    if name in _LISTS:
        return [item.strip() for item in value.split(",") if item.strip()]
    if name in _DURATIONS:
        try:
            return parse_duration_s(value)
        except QuerygramError as error:
            raise QuerygramError(f"the setting {name} is wrong: {error}") from None
    if name in _TABLES:
        try:
            if value.lstrip().startswith("{"):
                return msgspec.json.decode(value)
            return dict(map(str.strip, item.split("=", 1)) for item in value.split(","))  # type: ignore[misc]
        except ValueError:
            raise QuerygramError(f"the setting {name} must be JSON, or name=value,…") from None
    return _SWITCHES.get(value.lower(), value) if name == "profanity" else value


def _read_file(config: str | None) -> dict[str, Any]:
    path = Path(config or _DEFAULT_FILE)
    if not config and not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise QuerygramError(f"{path} isn't TOML in UTF-8: {error}") from None
    return {name.replace("-", "_"): value for name, value in values.items()}
