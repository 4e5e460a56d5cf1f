"""querygram settings"""

from typing import get_args

import click
import msgspec

from consumers.cli.options import flag_of, json_option, with_settings
from consumers.cli.output import print_json, print_table
from stream.core.settings import SECRETS, Settings, without_login


def descriptions() -> dict[str, str]:
    return {
        field.name: get_args(field.type)[-1].description
        for field in msgspec.structs.fields(Settings)
    }


@click.command("settings")
@json_option
@with_settings
def settings_command(as_json: bool, settings: Settings) -> None:
    """List every setting, with the value that it has here. Secrets aren't shown.

    Each is a flag (--min-users), a variable (QUERYGRAM_MIN_USERS) and a key in querygram.toml.
    """
    values = {
        name: "(set)" if name in SECRETS and value else value
        for name, value in msgspec.to_builtins(settings).items()
    }
    if settings.schema_registry:
        values["schema_registry"] = without_login(settings.schema_registry)
    if as_json:
        print_json(values)
        return

    def shown(value: object) -> str:
        if isinstance(value, tuple):
            return ",".join(value)
        return "" if value in (None, {}) else str(value)

    rows = [(flag_of(name), shown(values[name]), about) for name, about in descriptions().items()]
    print_table(["setting", "value", "meaning"], rows)
