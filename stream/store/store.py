"""A store: counts, with the settings that shaped them and the operator's rules."""

from collections.abc import Awaitable, Callable, Mapping

import msgspec

from stream.core.count_config import CountConfig, format_windows
from stream.core.errors import QuerygramError
from stream.core.settings import DEFAULT_FLOOR, Settings
from stream.rules.rule import Rule
from stream.store import kept_seeds
from stream.store.archive import Archive
from stream.store.clock import SteadyClock
from stream.store.connection import Connection
from stream.store.metadata import Backup, Metadata
from stream.store.shards import Shards

FORMAT_VERSION = 2

_SETTINGS = "settings"
_RULE = "rule:"
_decode_rule = msgspec.json.Decoder(Rule).decode


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    config: CountConfig = msgspec.field(default_factory=CountConfig, name="shape")
    floor: int = DEFAULT_FLOOR
    key_fingerprint: str | None = None
    # `rebuild` and `reset` count into the next generation's keys, then switch to them.
    generation: int = 0
    # For each source, the offset before which `reset` threw everything away.
    starts: dict[str, int] = {}
    # After `rebuild`: the first generation whose searches this one still holds, the sources that
    # were counted again rather than carried over, and the settings before.
    heir_of: int | None = None
    recounted: list[str] = []
    earlier_config: CountConfig | None = msgspec.field(default=None, name="earlier_shape")

    def keeps(self, generation: int) -> bool:
        """Whether what was counted into that generation belongs in this one."""
        return generation >= (self.generation if self.heir_of is None else self.heir_of)


class Store:
    def __init__(
        self,
        connection: Connection,
        backup: Backup,
        clock_ms: Callable[[], int] | None = None,
        archive: Archive | None = None,
    ) -> None:
        self.connection = connection
        self.metadata = Metadata(connection, backup)
        self.clock_ms = clock_ms or SteadyClock()
        self.archive = archive
        # Finishes what a crash or a restore has left undone. Readers wait for it.
        self.mend: Callable[[Store], Awaitable[object]] | None = None
        self._given_clock_ms = clock_ms
        # Goes up whenever any entry of the metadata changes.
        self.revision = 0
        self.exists = False
        self.stored = Stored()
        self.shards = self.shards_of(self.stored)
        # By name. Replaced, never changed in place, so `is` tells whether they changed.
        self.rules: dict[str, Rule] = {}

    def shards_of(self, stored: Stored) -> Shards:
        windows_s = stored.config.windows_s
        return Shards(
            self.connection, stored.generation, windows_s, self._given_clock_ms, self._mend
        )

    def floor_under(self, settings: Settings) -> int:
        """The floor that is given, or else the stored one."""
        return settings.min_users or self.stored.floor

    async def refresh(self) -> None:
        await self.metadata.refresh()
        if self.revision != self.metadata.revision:
            self._take_metadata()

    def _take_metadata(self) -> None:
        self.revision = self.metadata.revision
        values = {k: r.value for k, r in self.metadata.known.items() if r.value is not None}
        rules = {k[len(_RULE) :]: _decode_rule(v) for k, v in values.items() if k.startswith(_RULE)}
        if rules != self.rules:
            self.rules = rules
        if _SETTINGS in values:
            self._adopt(values[_SETTINGS])

    async def create(self, settings: Settings) -> None:
        """Make the store from the given settings, unless it exists."""
        await self.refresh()
        if not self.exists:
            # Only a command that serves may lower it.
            floor = max(settings.min_users or 0, DEFAULT_FLOOR)
            await self.save(
                Stored(config=settings.config_over(CountConfig()), floor=floor), first=True
            )

    def check(self, settings: Settings) -> None:
        """Refuse settings that would shape the counts differently."""
        if self.stored.format != FORMAT_VERSION:
            raise QuerygramError(
                f"the counts have format {self.stored.format}, not {FORMAT_VERSION}: run "
                "`querygram rebuild` to recount from Kafka, or `querygram reset` to start again"
            )
        stored, given = self.stored.config, settings.config_over(self.stored.config)
        for field in CountConfig.__struct_fields__:
            if self.exists and getattr(stored, field) != getattr(given, field):
                name = field.removesuffix("_s")
                old, new = (_as_setting(config, field) for config in (stored, given))
                raise QuerygramError(
                    f"the counts were made with {name} {old}, not {new}: leave that setting out, "
                    f"run `querygram rebuild --{name} {new}` to count again, or run "
                    f"`querygram reset --{name} {new}` to start again"
                )

    async def update(self, **changes: object) -> None:
        if msgspec.structs.replace(self.stored, **changes) != self.stored:
            # Another process may have switched generations, which this must not undo.
            await self.refresh()
            await self.save(msgspec.structs.replace(self.stored, **changes))

    async def save(self, stored: Stored, *, first: bool = False) -> None:
        await self.metadata.write({_SETTINGS: msgspec.json.encode(stored).decode()}, first=first)
        if first:
            await self.metadata.refresh()
        self._take_metadata()

    async def save_rules(self, rules: Mapping[str, Rule | None]) -> None:
        """Set rules by name, or delete those given as None."""
        await self.metadata.write(
            {_RULE + k: msgspec.json.encode(r).decode() if r else None for k, r in rules.items()}
        )
        self._take_metadata()

    def stamp_of(self, rule_name: str) -> int:
        """Later rules have higher ones."""
        return self.metadata.known[_RULE + rule_name].stamp

    async def save_seed(self, name: str, segment: str, rows: int, seed: bytes) -> None:
        await kept_seeds.save(
            self.connection, self.metadata, self.archive, name, segment, rows, seed
        )

    async def remove_seed(self, name: str, segment: str) -> bool:
        return await kept_seeds.remove(self.connection, self.metadata, self.archive, name, segment)

    async def _mend(self) -> None:
        if self.mend:
            await self.mend(self)

    def _adopt(self, text: str) -> None:
        version = msgspec.json.decode(text).get("format")
        if version > FORMAT_VERSION:
            raise QuerygramError(
                f"the store has format {version}, and this querygram reads {FORMAT_VERSION}"
            )
        stored = msgspec.json.decode(text, type=Stored)
        if (stored.generation, stored.config) != (self.stored.generation, self.stored.config):
            self.shards = self.shards_of(stored)
        self.stored, self.exists = stored, True


def _as_setting(config: CountConfig, field: str) -> str:
    if field == "windows_s":
        return format_windows(config.windows_s)
    if field == "segments":
        return f"'{msgspec.json.encode(config.segments).decode()}'"
    return str(getattr(config, field))
