"""Every setting, declared once. Each is a flag, a variable and a key in querygram.toml."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from stream.core.count_config import CountConfig, Dialect, Syntax, parse_windows
from stream.core.gram import MAX_ORDER
from stream.core.search import DEFAULT_SEGMENT

DEFAULT_FLOOR = 3
SECRETS = frozenset(
    {
        "token",
        "voter_key",
        "segment_tokens",
        "kafka_password",
        "redis_url",
        "schema_registry_password",
    }
)

Format = Literal[
    "auto",
    "json",
    "text",
    "solr",
    "elasticsearch",
    "opensearch",
    "ubi",
    "access",
    "avro",
    "protobuf",
]
_Port = Annotated[int, Meta(ge=1, le=65_535)]
_Positive = Annotated[int, Meta(ge=1)]
_Seconds = Annotated[float, Meta(ge=0, le=86_400)]
_Url = Annotated[str, Meta(pattern=r"^https?://[^\s/]\S*$")]
_Language = Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$")]


def without_login(urls: str) -> str:
    """URLs that are safe to show."""
    return re.sub(r"://[^,]*@", "://", urls)


def _about(text: str) -> Meta:
    return Meta(description=text)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    kafka: Annotated[str | None, _about("Brokers, as host:port,host:port.")] = None
    topic: Annotated[str, _about("The topics that hold the searches. Posts go to the first.")] = (
        "searches"
    )
    redis_url: Annotated[str | None, _about("Redis, its Sentinels, or a node of a Cluster.")] = None
    data_dir: Annotated[str, _about("Where the embedded Redis and secrets are kept.")] = (
        "querygram-data"
    )
    host: Annotated[str, _about("The address to listen on.")] = "127.0.0.1"
    port: Annotated[_Port, _about("The endpoint's port.")] = 8080
    worker_port: Annotated[
        _Port | None, _about("A port for the worker's /metrics, /healthz and /readyz.")
    ] = None
    results_url: Annotated[
        str | None, _about("Your results page, with {searchTerms}, for /opensearch.xml.")
    ] = None
    processes: Annotated[_Positive, _about("The endpoint's number of processes.")] = 1

    # None means "as stored", or the default in a new store.
    windows: Annotated[str | None, _about("Sliding windows (1h,1d,30d).")] = None
    order: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_ORDER)] | None, _about("The longest n-gram (3).")
    ] = None
    count: Annotated[
        Literal["users", "searches"] | None, _about("What a count counts (users).")
    ] = None
    syntax: Annotated[Syntax | None, _about("How searches are written (plain).")] = None
    language: Annotated[_Language | None, _about("The searches' language (en).")] = None
    segments: Annotated[
        dict[str, Dialect] | None, _about("The language or syntax of single segments.")
    ] = None
    min_users: Annotated[
        _Positive | None, _about("The floor: people needed before a text is shown (3).")
    ] = None

    settle: Annotated[_Seconds, _about("Seconds within which keystrokes are one search.")] = 2.0
    stale_for: Annotated[_Seconds, _about("Seconds that lookups go on without Redis.")] = 300.0
    entity_model: Annotated[str | None, _about("A model from `entities train`.")] = None
    guess_chance: Annotated[
        float, Meta(ge=0, le=1), _about("The least chance of being right that a guess needs.")
    ] = 0.1
    profanity: Annotated[bool, _about("Hide profanity from lookups.")] = True
    allow: Annotated[tuple[str, ...], _about("Words and phrases that aren't profanity.")] = ()

    token: Annotated[str | None, _about("The secret for the operator's routes.")] = None
    voter_key: Annotated[str | None, _about("The secret that user ids are hashed under.")] = None
    public_segments: Annotated[tuple[str, ...], _about("Segments that anyone may look up.")] = (
        DEFAULT_SEGMENT,
    )
    segment_tokens: Annotated[
        dict[str, str], _about("For a private segment, a token that allows only its lookups.")
    ] = {}

    format: Annotated[Format, _about("What wrote the messages or lines.")] = "auto"
    query_field: Annotated[str | None, _about("The query's field path or column.")] = None
    user_field: Annotated[str | None, _about("The user's field path or column.")] = None
    time_field: Annotated[str | None, _about("The time's field path or column.")] = None
    segment_field: Annotated[str | None, _about("The segment's field path or column.")] = None
    hits_field: Annotated[str | None, _about("The hit count's field path or column.")] = None
    id_field: Annotated[str | None, _about("The search id's field path or column.")] = None
    category_field: Annotated[str | None, _about("The category's field path or column.")] = None
    index_segments: Annotated[
        dict[str, str], _about("The segment for each index or core name, or pattern with *.")
    ] = {}
    search_path: Annotated[str | None, _about("The path of searches in an access log.")] = None
    search_param: Annotated[str, _about("The URL parameter that holds the query.")] = "q"
    time_format: Annotated[str | None, _about("How times are written, as for strptime.")] = None
    timezone: Annotated[str, _about("The zone of times that name none.")] = "UTC"

    kafka_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _about("How to reach Kafka.")
    ] = "PLAINTEXT"
    kafka_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"],
        _about("The SASL mechanism."),
    ] = "PLAIN"
    kafka_username: Annotated[str | None, _about("The SASL user, or the OIDC client's id.")] = None
    kafka_password: Annotated[str | None, _about("The SASL password, or the client's secret.")] = (
        None
    )
    kafka_token_url: Annotated[_Url | None, _about("The OIDC provider's token endpoint.")] = None
    kafka_token_scope: Annotated[str | None, _about("The scope to ask it for.")] = None
    kafka_token_extensions: Annotated[
        dict[str, str], _about("SASL extensions to send with the token.")
    ] = {}
    kafka_aws_region: Annotated[str | None, _about("MSK's region (as in the brokers' names).")] = (
        None
    )
    kafka_ca_file: Annotated[str | None, _about("The CA that signed the brokers.")] = None
    kafka_cert_file: Annotated[str | None, _about("A client certificate, for mutual TLS.")] = None
    kafka_key_file: Annotated[str | None, _about("That certificate's key.")] = None
    kafka_group: Annotated[str | None, _about("The consumer group (querygram-TOPIC).")] = None
    kafka_session_timeout: Annotated[
        _Seconds, _about("Seconds until a silent worker's partitions move.")
    ] = 10.0

    schema_registry: Annotated[_Url | None, _about("A schema registry, for Avro and Protobuf.")] = (
        None
    )
    schema_registry_username: Annotated[str | None, _about("The registry's user or API key.")] = (
        None
    )
    schema_registry_password: Annotated[str | None, _about("That user's password.")] = None
    schema_registry_ca_file: Annotated[str | None, _about("The CA that signed the registry.")] = (
        None
    )

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.strip() for name in self.topic.split(",")))

    def config_over(self, base: CountConfig) -> CountConfig:
        """`base`, changed by those settings that were given."""
        given = {
            "windows_s": None if self.windows is None else parse_windows(self.windows),
            "order": self.order,
            "count": self.count,
            "syntax": self.syntax,
            "language": self.language,
            "segments": self.segments,
        }
        return msgspec.structs.replace(base, **{k: v for k, v in given.items() if v is not None})
