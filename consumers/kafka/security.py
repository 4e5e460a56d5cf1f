"""How both Kafka clients reach the brokers: aiokafka reads searches, librdkafka does the rest."""

import logging
import re
import ssl
import time
from collections.abc import Callable
from typing import Any

from consumers.kafka.tokens import TokenProvider, tokens_of
from consumers.upkeep import warn_of
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import Settings

_DEFAULT_PORT = 9092
_ASK_AGAIN_S = 2


def brokers_of(settings: Settings) -> list[str]:
    brokers = []
    for broker in (settings.kafka or "").split(","):
        match = re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?", broker.strip())
        if not match:
            raise QuerygramError("kafka must be a list of host:port, with no scheme or password")
        brokers.append(f"{match[1]}:{match[2] or _DEFAULT_PORT}")
    return brokers


def aiokafka_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap_servers": brokers_of(settings),
        "client_id": "querygram",
        "security_protocol": settings.kafka_protocol,
    }
    if settings.kafka_protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(settings)
    if _uses_tokens(settings):
        options["sasl_mechanism"] = "OAUTHBEARER"
        options["sasl_oauth_token_provider"] = TokenProvider(
            tokens_of(settings), settings.kafka_token_extensions
        )
    elif settings.kafka_protocol.startswith("SASL"):
        options["sasl_mechanism"] = settings.kafka_mechanism
        options["sasl_plain_username"], options["sasl_plain_password"] = _login(settings)
    return options


def librdkafka_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap.servers": ",".join(brokers_of(settings)),
        "client.id": "querygram",
        "security.protocol": settings.kafka_protocol,
        "reconnect.backoff.max.ms": 1_000,
        # Its faults reach us as errors, which we report once and not on every retry.
        "log_level": 0,
        "logger": logging.getLogger("librdkafka"),
    }
    if settings.kafka_protocol.endswith("SSL"):
        _tls_context(settings)
        files = {
            "ssl.ca.location": settings.kafka_ca_file,
            "ssl.certificate.location": settings.kafka_cert_file,
            "ssl.key.location": settings.kafka_key_file,
        }
        options.update({name: path for name, path in files.items() if path})
    if _uses_tokens(settings):
        options["sasl.mechanism"] = "OAUTHBEARER"
        options["oauth_cb"] = _token_callback(settings)
    elif settings.kafka_protocol.startswith("SASL"):
        options["sasl.mechanism"] = settings.kafka_mechanism
        options["sasl.username"], options["sasl.password"] = _login(settings)
    return options


def _uses_tokens(settings: Settings) -> bool:
    if settings.kafka_mechanism not in ("OAUTHBEARER", "AWS_MSK_IAM"):
        return False
    if not settings.kafka_protocol.startswith("SASL"):
        raise QuerygramError(f"{settings.kafka_mechanism} needs kafka_protocol SASL_SSL")
    return True


def _token_callback(settings: Settings) -> Callable[[str | None], tuple[Any, ...]]:
    tokens = tokens_of(settings)
    # The library would only time out, and not say why.
    last = tokens.current()

    def token_for_librdkafka(_: str | None) -> tuple[Any, ...]:
        nonlocal last
        try:
            last = tokens.current()
        except UnavailableError as error:
            # An error would surface in some later call. This way it asks again in a moment.
            warn_of(error)
        expires_s = max(last.expires_s, time.time() + _ASK_AGAIN_S)
        return last.value, expires_s, "querygram", settings.kafka_token_extensions

    return token_for_librdkafka


def _login(settings: Settings) -> tuple[str, str]:
    if not settings.kafka_username or not settings.kafka_password:
        raise QuerygramError(f"{settings.kafka_protocol} needs kafka_username and kafka_password")
    return settings.kafka_username, settings.kafka_password


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_cert_file:
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file)
    except OSError as error:
        raise QuerygramError(
            f"can't use kafka_ca_file, kafka_cert_file or kafka_key_file: {error.strerror}"
        ) from None
    return context
