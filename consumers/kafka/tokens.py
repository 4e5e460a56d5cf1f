"""Tokens for SASL's OAUTHBEARER, from an OIDC provider or signed for AWS MSK."""

import asyncio
import json
import os
import re
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError

from consumers.upkeep import warn_of
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import Settings

_TIMEOUT_S = 5
_UNTOLD_LIFETIME_S = 60
_MSK_LIFETIME_S = 240
_MSK_HOST = re.compile(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com")


class Token(NamedTuple):
    value: str
    expires_s: float


class Tokens:
    """Keeps one token for all of a process's clients, and gets another when it is half spent."""

    def __init__(self, issue: Callable[[], Token]) -> None:
        self._issue = issue
        self._token = Token("", 0)
        self._renew_at = 0.0
        self._lock = threading.Lock()

    def current(self) -> Token:
        """It may block."""
        with self._lock:
            if time.time() >= self._renew_at:
                try:
                    self._token = self._issue()
                except UnavailableError as error:
                    if time.time() >= self._token.expires_s:
                        raise
                    warn_of(error)
                self._renew_at = (time.time() + self._token.expires_s) / 2
            return self._token


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    """For aiokafka, which asks on each new connection."""

    def __init__(self, tokens: Tokens, extensions: dict[str, str]) -> None:
        self._tokens = tokens
        self._extensions = extensions

    async def token(self) -> str:
        try:
            return (await asyncio.to_thread(self._tokens.current)).value
        except UnavailableError as error:
            warn_of(error)
            # The kind of error after which it connects again.
            raise KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self._extensions


def tokens_of(settings: Settings) -> Tokens:
    if settings.kafka_mechanism == "AWS_MSK_IAM":
        return _msk_tokens(_aws_region(settings))
    if not (settings.kafka_token_url and settings.kafka_username and settings.kafka_password):
        raise QuerygramError(
            "OAUTHBEARER needs kafka_token_url, with the client's id in kafka_username and its "
            "secret in kafka_password"
        )
    return _oidc_tokens(
        *(settings.kafka_token_url, settings.kafka_username, settings.kafka_password),
        *(settings.kafka_token_scope, settings.kafka_ca_file),
    )


@cache
def _oidc_tokens(url: str, client: str, secret: str, scope: str | None, ca: str | None) -> Tokens:
    """By the client credentials grant."""
    form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
    login = b64encode(f"{quote(client, safe='')}:{quote(secret, safe='')}".encode()).decode()
    context = ssl.create_default_context()
    if ca:
        context.load_verify_locations(ca)
    name = f"the token provider at {url.partition('?')[0]}"

    def issue() -> Token:
        request = Request(url, urlencode(form).encode(), {"Accept": "application/json"})
        request.add_unredirected_header("Authorization", f"Basic {login}")
        asked_s = time.time()
        try:
            with urlopen(request, timeout=_TIMEOUT_S, context=context) as response:
                answer = json.load(response)
            lifetime_s = float(answer.get("expires_in") or _UNTOLD_LIFETIME_S)
            return Token(answer["access_token"], asked_s + lifetime_s)
        except HTTPError as error:
            refused = error.code in (400, 401, 403)
            problem = "refused our client's id, secret or scope" if refused else "is unavailable"
            raise UnavailableError(f"{name} {problem}: HTTP {error.code}") from None
        except (OSError, HTTPException) as error:
            raise UnavailableError(f"{name} is unavailable: {error}") from None
        except ValueError, KeyError, TypeError, AttributeError:
            raise UnavailableError(f"{name} answered with no access_token") from None

    return Tokens(issue)


def _aws_region(settings: Settings) -> str:
    in_name = _MSK_HOST.search(settings.kafka or "")
    region = settings.kafka_aws_region or (in_name and in_name[1]) or os.environ.get("AWS_REGION")
    if not region:
        raise QuerygramError("AWS_MSK_IAM needs kafka_aws_region, since the brokers' names lack it")
    return region


@cache
def _msk_tokens(region: str) -> Tokens:
    try:
        from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token
    except ImportError:
        raise QuerygramError("AWS_MSK_IAM needs an extra: install querygram with `[msk]`") from None

    def issue() -> Token:
        try:
            value, _ = generate_auth_token(region)
        except Exception as error:
            # With no credentials at all, the signer stumbles over None.
            cause = "none were found" if isinstance(error, AttributeError) else error
            raise UnavailableError(f"can't sign in to MSK with AWS credentials: {cause}") from None
        # Signed for 15 minutes, but a role's credentials may end sooner.
        return Token(value, time.time() + _MSK_LIFETIME_S)

    return Tokens(issue)
