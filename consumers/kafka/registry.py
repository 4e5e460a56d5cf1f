"""Asks a schema registry for a schema, and makes its decoder. Every call blocks."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import Settings, without_login

Decoder = Callable[[bytes], Any]

_TIMEOUT_S = 5
_SCHEMA_NOT_FOUND = 40403


class UnknownSchemaError(Exception):
    """The registry has answered, and doesn't have it."""


class Registry:
    def __init__(self, settings: Settings) -> None:
        url = settings.schema_registry or ""
        self._name = f"the schema registry at {without_login(url)}"
        self._unset_if_zero = {
            (settings.time_field or "time").rpartition(".")[2],
            (settings.id_field or "id").rpartition(".")[2],
        }
        options: dict[str, Any] = {"url": without_login(url), "timeout": _TIMEOUT_S}
        options["max.retries"] = 0
        if login := _login(settings):
            options["basic.auth.user.info"] = login
        if settings.schema_registry_ca_file:
            options["ssl.ca.location"] = settings.schema_registry_ca_file
        try:
            from confluent_kafka.schema_registry import SchemaRegistryClient

            # A client remembers a schema by its id alone, whatever form it was asked for in.
            self._clients = {form: SchemaRegistryClient(options) for form in (None, "serialized")}
        except ImportError:
            raise QuerygramError(f"schema_registry {_needs('avro,protobuf')}") from None
        except OSError as error:
            raise QuerygramError(f"can't use schema_registry_ca_file: {error.strerror}") from None

    def decoder(self, schema_id: int | UUID) -> Decoder | None:
        """None if the messages are JSON already."""
        schema = self._schema(schema_id, None)
        kind = (schema.schema_type or "AVRO").lower()
        if kind == "json":
            return None
        form = "serialized" if kind == "protobuf" else None
        schema = self._schema(schema_id, form)
        references = self._references(schema, form, {})
        try:
            if kind == "protobuf":
                from stream.reading.schemas.protobuf import protobuf_decoder

                return protobuf_decoder(schema.schema_str, references, self._unset_if_zero)
            from stream.reading.schemas.avro import avro_decoder

            return avro_decoder(schema.schema_str, references)
        except ImportError:
            raise UnavailableError(f"the schema {schema_id} {_needs(kind)}") from None
        except Exception as error:
            # The messages may be sound, so they wait for a registry that we can read.
            advice = "; it must support ?format=serialized" if form else ""
            raise UnavailableError(
                f"{self._name} gave the schema {schema_id} in a form that can't be read: "
                f"{error!r:.200}{advice}"
            ) from None

    def _schema(self, schema_id: int | UUID, form: str | None) -> Any:
        client = self._clients[form]
        if isinstance(schema_id, UUID):
            return self._ask(client.get_schema_by_guid, str(schema_id), fmt=form)
        return self._ask(client.get_schema, schema_id, fmt=form)

    def _references(self, schema: Any, form: str | None, found: dict[str, str]) -> dict[str, str]:
        for reference in schema.references or ():
            if reference.name not in found:
                version = self._ask(
                    self._clients[form].get_version,
                    *(reference.subject, reference.version),
                    deleted=True,
                    fmt=form,
                )
                self._references(version.schema, form, found)
                found[reference.name] = version.schema.schema_str
        return found

    def _ask(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        from confluent_kafka.schema_registry.error import SchemaRegistryError

        try:
            return call(*arguments, **options)
        except SchemaRegistryError as error:
            if error.error_code == _SCHEMA_NOT_FOUND:
                raise UnknownSchemaError from None
            refused = error.http_status_code in (401, 403)
            problem = "refused our credentials" if refused else "is unavailable"
            cause = f"HTTP {error.http_status_code}, {error.error_message!s:.200}"
            raise UnavailableError(f"{self._name} {problem}: {cause}") from None
        except Exception as error:
            # Its HTTP library's errors, or those of parsing what isn't a registry's answer.
            raise UnavailableError(f"{self._name} is unavailable: {error!r:.200}") from None


def _login(settings: Settings) -> str | None:
    if settings.schema_registry_username:
        return f"{settings.schema_registry_username}:{settings.schema_registry_password or ''}"
    in_url = re.search(r"://([^/]*)@", settings.schema_registry or "")
    return ":".join(map(unquote, in_url[1].partition(":")[::2])) if in_url else None


def _needs(extra: str) -> str:
    return f"needs an extra: install querygram with `[{extra}]`"
