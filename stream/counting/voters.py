"""A voter is a short keyed hash, so that nobody without the key can test for a user's id."""

import hashlib
from collections.abc import Callable

from stream.core.errors import QuerygramError
from stream.store.cells import VOTER
from stream.store.store import Store


class Voters:
    def __init__(self, key: str) -> None:
        digest = hashlib.blake2b(key.encode(errors="surrogateescape"), digest_size=32).digest()
        # Copying a keyed state is cheaper than keying a new one.
        self._keyed = hashlib.blake2s(key=digest, digest_size=VOTER.itemsize)
        self._keyed.update(b"querygram")
        self.fingerprint = self.of("key", "").hex()

    def of(self, kind: str, name: object) -> bytes:
        state = self._keyed.copy()
        state.update(f"{kind}:{name}".encode())
        return state.digest()

    def of_user(self, user: str) -> bytes:
        return self.of("user", user)

    def of_rows(self) -> Callable[[str], bytes]:
        """Gives each row a voter by all the rows up to it, so a file may grow and keep them."""
        state = self._keyed.copy()

        def next_row(row: str) -> bytes:
            state.update(f"row:{len(row)}:{row}".encode(errors="replace"))
            return state.digest()

        return next_row

    async def claim(self, store: Store) -> None:
        """Make this the store's key, unless it has another."""
        if store.stored.key_fingerprint not in (None, self.fingerprint):
            raise QuerygramError(
                "the counts were made with another voter_key: give that key, run "
                "`querygram rebuild` to count again under this one, or run "
                "`querygram reset` to start again"
            )
        await store.update(key_fingerprint=self.fingerprint)
